// A float32 sum of any length is within 2e-5 of the sum of its terms' magnitudes. Equal terms are the worst case, since
// their roundings all go one way.
import { equal, filled, holds, ok, onSpareEngine } from "../expect.mjs";

const on = ["wasm", "threads", "webgpu"];
const VALUE = Math.fround(-122.4194);

/** Checks a tensor against one value, or against `want(i)`. */
async function near(tensor, want) {
  const { data } = await tensor.read();
  tensor.dispose();
  ok(data.length > 0, "some values");
  for (let i = 0; i < data.length; i++) {
    const value = typeof want === "function" ? want(i) : want;
    if (!(Math.abs(data[i] - value) <= 2e-5 * Math.abs(value))) equal(data[i], value, `element ${i}`);
  }
}

/** A software GPU is given less. */
const scaled = (engine, count) => (engine.backend === "wasm" ? count : count / 10);

export default {
  "long groups are summed accurately, by every route": onSpareEngine(async (engine) => {
    for (const width of engine.backend === "wasm" ? [1, 3, 4, 16, 600] : [1, 16]) {
      const rows = width < 600 ? 60_000 : 6000;
      const [x, index] = [engine.full([2 * rows, width], VALUE), engine.arange(2 * rows).mod(2)];
      const graph = engine.graph({ src: engine.arange(2 * rows), dst: index, numSrc: 2 * rows, numDst: 2 });
      const [offsets, edge] = [engine.index([0, rows, 2 * rows]), engine.full([2 * rows], 2)];
      // The second use of an index may take another route.
      for (const _ of [1, 2]) {
        await near(x.scatter(index, { size: 2, reduce: "mean" }), VALUE);
        await near(engine.segmentReduce(x, offsets), rows * VALUE);
        await near(engine.aggregate(graph, x, { edge, reduce: "mean" }), 2 * VALUE);
      }
      await near(x.scatter(index, { base: engine.full([2, width], VALUE), reduce: "mean" }), VALUE);
      await near(engine.aggregate(graph, x, { edge, combine: "sub" }), rows * (VALUE - 2));
      await near(x.transpose().scatter(index, { axis: 1, size: 2 }), rows * VALUE);
      await near(
        engine.attend(graph, x, {
          edge: engine
            .arange(2 * rows)
            .mod(3)
            .cast("float32"),
        }),
        VALUE,
      );
    }
  }, on),

  "a long axis is summed accurately": onSpareEngine(async (engine) => {
    const count = scaled(engine, 1.2e7);
    const x = engine.full([count], VALUE);
    for (const width of [1, 3, 15, 16, 1000]) {
      await near(x.reshape([-1, width]).mean({ axis: 0 }), VALUE);
    }
    await near(x.reshape([300, -1]).mean({ axis: 1 }), VALUE);
    await near(engine.segmentReduce(x, [0, count], { reduce: "mean" }), VALUE);
    await near(engine.scan(x), (i) => (i + 1) * VALUE);
    const columns = x.reshape([-1, 5]);
    const [half, row] = [count / 10, (i) => Math.floor(i / 5)];
    await near(engine.scan(columns, { offsets: [0, half, 2 * half], exclusive: true }), (i) => (row(i) % half) * VALUE);
  }, on),

  "what is built on long sums is accurate": onSpareEngine(async (engine) => {
    for (const count of [60_000, scaled(engine, 1e7)]) {
      // One score is 0, and the others all have an exponential that is not a round number.
      const scores = engine.arange(count).minimum(1).cast("float32").mul(-2.25);
      const total = 1 + (count - 1) * Math.exp(-2.25);
      const [share, zeros] = [(i) => Math.exp(i > 0 ? -2.25 : 0) / total, engine.full([count], 0, { dtype: "int32" })];
      await near(scores.softmax(), share);
      await near(engine.segmentSoftmax(scores, [0, count]), share);
      await near(engine.scatterSoftmax(scores, zeros, { size: 1 }), share);
      await near(
        engine.scope(() => scores.logsumexp().exp()),
        total,
      );
      const wave = engine.arange(count).mod(2).cast("float32").mul(0.6);
      await near(wave.scatter(zeros, { size: 1, reduce: "std", correction: 0 }), 0.3);
      await near(engine.layerNorm(wave, { eps: 0 }), (i) => (i % 2 ? 1 : -1));
    }
  }, on),

  "a running sum that overflows stays infinite": onSpareEngine(
    async (engine) => {
      const x = filled(Float32Array, 2000, (i) => (i === 300 || i === 600 ? 3e38 : 0));
      await holds(engine.scan(x), (i) => (i < 300 ? 0 : i < 600 ? x[300] : Infinity));
    },
    ["wasm"],
  ),
};
