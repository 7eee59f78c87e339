// A working array that is only there for speed must give way when it does not fit.
import assert from "node:assert/strict";

const MIB = 2 ** 20;
const ONE_IN_FLOAT16 = 0x3c00;

/** An engine whose memory is full but for `free` MiB, once `prepare(engine)` has made its inputs. */
async function cramped(strew, free, prepare) {
  const { Memory } = WebAssembly;
  WebAssembly.Memory = function Small(description) {
    return new Memory({ ...description, maximum: (160 * MIB) / 65_536 });
  };
  const engine = await strew.createEngine({ backend: "wasm", threads: 2 });
  assert.equal(engine.threads, 2, "only the threaded build makes its memory in JavaScript");
  const inputs = prepare(engine);
  const ballast = [];
  assert.throws(
    () => {
      for (;;) ballast.push(engine.tensor(new Uint8Array(MIB)));
    },
    { code: "OUT_OF_MEMORY" },
  );
  for (const tensor of ballast.slice(-free)) tensor.dispose();
  return { engine, ...inputs };
}

/** Edge `e` goes from node `e % numSrc` to node `e % numDst`. */
function evenGraph(engine, edges, numSrc, numDst) {
  const ends = (nodes) => new Int32Array(edges).map((_, e) => e % nodes);
  return engine.graph({ src: ends(numSrc), dst: ends(numDst), numSrc, numDst });
}

const ones = (engine, shape) => engine.tensor(new Float32Array(shape.reduce((a, b) => a * b)).fill(1), { shape });
const ones16 = (engine, rows, width) =>
  engine.tensor(new Uint16Array(rows * width).fill(ONE_IN_FLOAT16), { shape: [rows, width], dtype: "float16" });
const assertAll = async (tensor, value) => assert.deepEqual(new Set((await tensor.read()).data), new Set([value]));

export default {
  async "a float16 aggregate whose input is too large to widen"(strew) {
    const engine = await strew.createEngine({ backend: "wasm", threads: 2 });
    const graph = evenGraph(engine, MIB, MIB, 64);
    await assertAll(engine.aggregate(graph, ones16(engine, MIB, 512), { reduce: "mean" }), ONE_IN_FLOAT16);
  },

  async "a float16 aggregate with no room to widen its input"(strew) {
    const { engine, graph, x } = await cramped(strew, 12, (engine) => ({
      graph: evenGraph(engine, 65_536, 65_536, 64),
      x: ones16(engine, 65_536, 128),
    }));
    await assertAll(engine.aggregate(graph, x, { reduce: "mean" }), ONE_IN_FLOAT16);
  },

  async "an aggregate with no room to sort its edges or their weights"(strew) {
    const edges = 2 * MIB;
    const { engine, graph, x, edge } = await cramped(strew, 4, (engine) => ({
      graph: evenGraph(engine, edges, 256, 1024),
      x: ones(engine, [256, 16]),
      edge: ones(engine, [edges]),
    }));
    await assertAll(engine.aggregate(graph, x, { edge }), edges / 1024);
  },

  async "a linear layer with no room to rearrange its weights"(strew) {
    const { engine, x, weight } = await cramped(strew, 4, (engine) => ({
      x: ones(engine, [5, MIB]),
      weight: ones(engine, [3, MIB]),
    }));
    await assertAll(engine.linear(x, weight), MIB);
  },
};
