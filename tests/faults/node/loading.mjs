// Where there can be no threads, an engine has one, and says why.
import assert from "node:assert/strict";
import threads from "node:worker_threads";

const place = (name) => new URL(`../../../dist/${name}`, import.meta.url);

async function assertAlone(strew, locateFile, reason) {
  const engine = await strew.createEngine({ backend: "wasm", threads: 2, locateFile });
  assert.equal(engine.threads, 1);
  assert.deepEqual([...(await engine.scatter([1, 2, 3], [1, 0, 1]).read()).data], [2, 4]);
  assert.match(engine.threadsReason, reason);
}

export default {
  async "a refusal of shared memory is remembered"(strew) {
    WebAssembly.Memory = function Refused() {
      throw new RangeError("Out of memory");
    };
    const fetched = [];
    const locateFile = (name) => fetched.push(name) && place(name);
    for (let round = 0; round < 3; round++) await strew.createEngine({ backend: "wasm", threads: 2, locateFile });
    assert.deepEqual(fetched, ["strew-threads.wasm", "strew.wasm"]);
    await assertAlone(strew, locateFile, /shared memory.*Out of memory/);
    assert.equal((await strew.createEngine({ backend: "wasm", threads: 1 })).threadsReason, null);
  },

  async "a missing or wrong strew-threads.wasm is told of, and looked for again"(strew) {
    await assertAlone(strew, (name) => place(name.replace("-threads", "-missing")), /strew-missing\.wasm.*locateFile/);
    await assertAlone(strew, () => place("strew.wasm"), /threaded build did not load/);
    const engine = await strew.createEngine({ backend: "wasm", threads: 2 });
    assert.deepEqual([engine.threads, engine.threadsReason], [2, null]);
  },

  async "a worker that cannot start is told of"(strew) {
    threads.Worker = function Refused() {
      throw new Error("forbidden");
    };
    await assertAlone(strew, place, /worker could not be started/);
  },
};
