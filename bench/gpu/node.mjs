// Times strew on Dawn: node node.mjs PACKAGE_FOLDER [JOB_PATTERN] > strew.json
import "./dawn.mjs";
import { resolve } from "node:path";

const { measure } = await import("./measure.mjs");
const [folder, only] = process.argv.slice(2);
const [strew, nn, train] = await Promise.all(
  ["index", "nn", "train"].map((name) => import(resolve(folder, `dist/${name}.js`))),
);
const { info } = await navigator.gpu.requestAdapter();
console.error(info.device);
console.log(JSON.stringify({ adapter: info.device, rows: await measure({ strew, nn, train }, { only }) }, null, 1));
process.exit();
