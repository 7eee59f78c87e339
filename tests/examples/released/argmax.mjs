// Each row's largest value and its column: one segment that spans axis 1. The first of equal values wins.
import { segmentArg } from "strew";

const scores = { data: Float32Array.of(1, 7, 3, 9, 2, 9), shape: [2, 3] };
const { values, arg } = await segmentArg(scores, [0, 3], { axis: 1, reduce: "max" });
console.log(values.data.join(" ")); // → 7 9
console.log(arg.data.join(" ")); // → 1 0
