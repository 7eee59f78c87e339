// A browser's side of the tests: fetches the cases, and runs them.
import * as strew from "../../dist/index.js";
import { runWitnessed } from "./witness.mjs";

let opening;

/**
 * One device for every run in this page. Compiling takes most of a run's time, and a device does not compile again a
 * pipeline that is still alive, so they are all kept.
 */
async function openDevice() {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const [pipelines, create] = [[], device.createComputePipeline.bind(device)];
  device.createComputePipeline = (descriptor) => pipelines[pipelines.push(create(descriptor)) - 1];
  return device;
}

export default async function runFiles(files, options) {
  const load = async (name) => (await fetch(new URL(`cases/${name}`, import.meta.url))).json();
  if (options.backend === "webgpu") opening ??= openDevice();
  const device = options.backend === "webgpu" ? await opening : undefined;
  const report = await runWitnessed(strew, (await Promise.all(files.map(load))).flat(), { ...options, device });
  return { ...report, failures: report.failures.slice(0, 30) };
}
