// Compiled scopes on wasm.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as strew from "strew";
import * as train from "strew/train";
import { checkLimit, LIMITS } from "./limits.mjs";
import { checkPrograms, runProgram } from "./programs.mjs";
import { runScenario, SCENARIOS } from "./scenarios.mjs";

const OPTIONS = { backend: "wasm", threads: 1 };

test("random programs agree with their ops run one by one", async () => {
  const [engine, oracle] = await Promise.all([true, false].map((fuse) => strew.createEngine({ ...OPTIONS, fuse })));
  assert.deepEqual(await checkPrograms(engine, oracle, train, 600), []);
  for (const name of Object.keys(LIMITS)) await checkLimit(engine, oracle, train, name);
});

test("random programs have the same bits on three threads", async () => {
  const [alone, shared] = await Promise.all([1, 3].map((threads) => strew.createEngine({ ...OPTIONS, threads })));
  assert.equal(shared.threads, 3);
  for (let seed = 0; seed < 40; seed++) {
    assert.deepEqual(
      await runProgram(shared, train, seed, 30),
      await runProgram(alone, train, seed, 30),
      `seed ${seed}`,
    );
  }
});

test("a stack of 20,000 states is planned and run", async () => {
  const engine = await strew.createEngine(OPTIONS);
  let x = engine.tensor([0]);
  const next = () => {
    x = x.add(1);
    return x;
  };
  const { data } = await engine.scope(() => engine.stack(Array.from({ length: 20_000 }, next))).read();
  assert.ok(data.length === 20_000 && data.every((value, i) => value === i + 1));
});

test("a scope of 100,000 ops is a few hundred kernels", async () => {
  const engine = await strew.createEngine(OPTIONS);
  const { result, steps } = engine.explain(() => {
    let x = engine.tensor([0, 1]);
    for (let i = 0; i < 100_000; i++) x = x.add(1);
    return x;
  });
  assert.deepEqual([...(await result.read()).data], [100_000, 100_001]);
  assert.ok(steps.length < 600, `${steps.length} kernels`);
});

for (const name of Object.keys(SCENARIOS)) test(name, () => runScenario(strew, train, OPTIONS, name));
