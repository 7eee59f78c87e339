// torch.nn.EmbeddingBag: the mean vector of each sentence's words. As a graph from words to sentences, it needs
// no array with a row for each word of the text.
import { aggregate } from "strew";

const table = { data: Float32Array.of(1, 0, 0, 1, 4, 4, 2, 6), shape: [4, 2] };
const words = [0, 1, 3, 2, 3];
const sentences = [0, 0, 1, 2, 2];

const bags = await aggregate({ src: words, dst: sentences, numSrc: 4, numDst: 3 }, table, { reduce: "mean" });
console.log(bags.shape.join(" × ")); // → 3 × 2
console.log(bags.data.join(" ")); // → 0.5 0.5 2 6 3 5
