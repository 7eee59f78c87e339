// Runaway recursion in the caller's code, which fills the stack at any point of a call.
import { discard, equal, filled, holds, ok, throws } from "../expect.mjs";

const ON = ["wasm", "threads", "webgpu"];

/** Firefox has a class of its own for it. */
const isOverflow = (error) => ["RangeError", "InternalError"].includes(error?.name);

/**
 * Recurses until the stack overflows, and then tries `act` in each frame on the way back up, until it has worked
 * `successes` times. So `act` meets every amount of free stack, from none to enough. Returns what it threw.
 */
function atEveryDepth(act, successes) {
  const thrown = [];
  let left = successes;
  (function dive() {
    try {
      dive();
    } catch {}
    if (left === 0) return;
    try {
      act();
      left--;
    } catch (error) {
      thrown[thrown.length] = error;
    }
  })();
  equal(left, 0, "the calls that never worked");
  return thrown;
}

export default {
  "the stack may overflow at any depth of an op": {
    on: ON,
    async run({ open }) {
      const engine = await open();
      // Large enough to be shared between threads.
      const [count, width] = [1 << 13, 64];
      const x = engine.tensor(new Float32Array(count * width).fill(1), { shape: [count, width] });
      const index = engine.index(filled(Int32Array, count, (i) => i % 16));
      const ring = { src: [0, 1, 2], dst: [1, 2, 0], numNodes: 3 };
      const [reads, results] = [[], []];
      const acts = [
        () => results.push(engine.scatter(x, index, { size: 16 })),
        () => discard(engine, () => engine.aggregateArg(ring, [1, 2, 3], { reduce: "max" })),
        () => engine.graph(ring).dispose(),
        () => void engine.memory(),
        () => void engine.scope(() => reads.push(index.read())),
      ];
      // The first round meets functions that have yet to be compiled.
      for (let round = 0; round < 3; round++) {
        for (const act of acts) {
          const thrown = atEveryDepth(act, 3);
          const other = thrown.find((error) => !isOverflow(error));
          ok(!other, `only stack overflows, not ${other}`);
        }
        for (const { value, reason } of await Promise.allSettled(reads.splice(0))) {
          ok(isOverflow(reason) || value?.data[17] === 1, `a read to overflow or be right, not ${reason}`);
        }
      }
      ok(atEveryDepth(acts[0], 1).length > 200, "hundreds of overflows");
      for (const result of results) await holds(result, () => count / 16);
      await holds(engine.scatter(x, index, { size: 16 }), () => count / 16);
      x.dispose();
      index.dispose();
    },
  },

  "a getter may recurse without end, or call the engine without end": {
    on: ON,
    async run({ open }) {
      const engine = await open();
      const runaway = {
        get axis() {
          return this.axis;
        },
      };
      const reentrant = {
        get axis() {
          engine.gather([1], [0], this);
          return 0;
        },
      };
      for (let round = 0; round < 20; round++) {
        for (const options of [runaway, reentrant]) {
          throws(() => engine.gather([1], [0], options), "BAD_ARGUMENT", /getter that throws/);
        }
      }
    },
  },

  "a top-level call on a full stack rejects or is right": {
    async run({ strew, backend, open }) {
      strew.configure({ backend, threads: 1 });
      const [calls, values] = [[], Float32Array.of(1, 2)];
      atEveryDepth(() => void calls.push(strew.scatter(values, [0, 0]).catch((error) => error)), 1500);
      values.fill(7);
      for (const outcome of await Promise.all(calls)) {
        ok(
          outcome instanceof Error || outcome.data[0] === 3,
          `the sum of the values as they were, not ${outcome.data}`,
        );
      }
      equal((await strew.scatter(values, [0, 0])).data, [14]);
      await open();
    },
  },

  "an exception from a built-in function leaves no wasm stack taken": {
    on: ["wasm", "threads"],
    async run({ open }) {
      const engine = await open();
      const { set } = Object.getPrototypeOf(Uint8Array.prototype);
      const [x, out] = [engine.tensor([1, 2]), new Float32Array(2)];
      Uint8Array.prototype.set = () => {
        throw new Error("broken");
      };
      // Enough to use up the 1 MB of the stack in wasm memory, if each left its frames there.
      const outcomes = await Promise.allSettled(Array.from({ length: 20_000 }, () => x.read(out)));
      Uint8Array.prototype.set = set;
      equal(new Set(outcomes.map(({ reason }) => reason?.message)), ["broken"]);
      await holds(x, (i) => i + 1);
      // The reads that were cut short still hold this engine's values.
      await open();
    },
  },
};
