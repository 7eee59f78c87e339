// Node on WebGPU, through the npm package `webgpu`, with no global set.
import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../../scripts/lib/process.mjs";
import { softwareDriver } from "../support/dawn.mjs";

const PROGRAM = `
  import { configure, createEngine, scatter } from "strew";
  import { create } from "webgpu";

  const globals = () => Object.getOwnPropertyNames(globalThis);
  const [before, gpu] = [globals(), create([])];
  const engine = await createEngine({ backend: "webgpu", gpu });
  const shared = new Int32Array(new SharedArrayBuffer(12));
  shared.set([1, 2, 3]);
  const sums = await engine.scatter(shared, [1, 0, 1]).read();
  const fault = await engine.gather([1], engine.index([7])).read().catch(({ code }) => code);
  const buffer = engine.device.createBuffer({ size: 4, usage: 8 });
  buffer.destroy();
  engine.tensor([1]).copyTo(buffer);
  const refusals = [await engine.sync().catch(({ code }) => code)];
  engine.tensor([1]).copyTo(buffer);
  refusals.push(await engine.sync().catch(({ code }) => code));
  engine.dispose();
  configure({ backend: "webgpu", gpu });
  const once = await scatter([1, 2], [0, 0]);
  configure({});
  const added = globals().filter((name) => !before.includes(name));
  console.log(JSON.stringify([engine.backend, [...sums.data], fault, refusals, [...once.data], added]));
  // Dawn keeps Node running for as long as its GPU object lives.
  process.exit();
`;

test("the option gpu runs Node on WebGPU", async () => {
  const options = { show: null, env: await softwareDriver(), signal: AbortSignal.timeout(120_000) };
  const { stdout } = await run(process.execPath, ["--input-type=module", "--eval", PROGRAM], options);
  const refusals = ["INDEX_OUT_OF_RANGE", "BAD_ARGUMENT"];
  assert.deepEqual(JSON.parse(stdout), ["webgpu", [2, 4], "INDEX_OUT_OF_RANGE", refusals, [3], []]);
});
