// The mean and standard deviation of each group. The index is uploaded, checked and sorted once for both.
import { createEngine } from "strew";

const engine = await createEngine();
const cities = ["Lima", "Oslo"];
const city = engine.index([1, 0, 1, 0, 0, 1]);
const celsius = engine.tensor([2, 18, 6, 20, 22, 10]);

const summarise = async (reduce) => (await engine.scatter(celsius, city, { size: cities.length, reduce }).read()).data;
const [mean, std] = [await summarise("mean"), await summarise("std")];
console.log(cities.map((name, i) => `${name} ${mean[i]} ± ${std[i]}`).join(", ")); // → Lima 20 ± 2, Oslo 6 ± 4
engine.dispose();
