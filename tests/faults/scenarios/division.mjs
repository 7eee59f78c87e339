// Division is correctly rounded, even on a GPU whose own is not. A software adapter divides exactly, so these rewrite
// each float division in the shaders.
import { filled, holds, ok, onSpareEngine } from "../expect.mjs";

/** What `x / y` becomes. WGSL allows both. The second is about 2 units off. */
const SLOPPY = {
  "by the reciprocal": (x, y) => `(${x} * fenced(1.0 / ${y}))`,
  "too small": (x, y) => `(fenced(${x} * fenced(1.0 / ${y})) * 0.99999982)`,
};
/** The divisions in `divide`, and those that a formula, a mean or a variance would have without it. */
const DIVISIONS = /\b(a|s|s\.squares|1\.0)\s*\/\s*(b\b|f32\(count\)|freedom|F\(divisor\))/g;
const CELLS = [41, 0.3, 0.1, 3, 7, 47, 0.05, -55, 1e-3].map(Math.fround);

/** Normal floats of every size, many of them with significands near 1 or 2. */
function floats(count, seed) {
  const bits = filled(Uint32Array, count, (i) => {
    const mixed = Math.imul(Math.imul(i + seed, 0x9e3779b1) ^ ((i * seed) >>> 3), 0x85ebca6b);
    const fraction = [mixed, mixed, mixed & 7, ~(mixed & 7)][(mixed >>> 9) & 3] & 0x7fffff;
    return (mixed & 0x80000000) | ((1 + ((mixed >>> 12) % 254)) << 23) | fraction;
  });
  return new Float32Array(bits.buffer);
}

async function checkDivisions(engine) {
  for (const cell of CELLS) {
    // The points of a grid lie on the borders of its cells, or a rounding away.
    const points = filled(Float32Array, 4000, (i) => i * cell);
    await holds(engine.tensor(points).div(cell).floor(), (i) => Math.floor(Math.fround(points[i] / cell)));
  }
  await holds(engine.tensor([41, 82, 164]).div(41).floor(), (i) => 2 ** i);

  const [a, b] = [floats(200_000, 1), floats(200_000, 7)];
  for (const [i, value] of a.entries()) {
    if (!(Math.abs(value / b[i]) >= 2 ** -126 && Math.abs(value / b[i]) < 3.4e38)) a[i] = b[i];
  }
  const quotient = (i) => Math.fround(a[i] / b[i]);
  await holds(engine.tensor(a).div(b), quotient);
  const each = engine.arange(a.length);
  const pairs = engine.graph({ src: each, dst: each, numNodes: a.length });
  await holds(engine.edgeApply(pairs, a, b, { op: "div" }), quotient);
  await holds(engine.aggregate(pairs, a, { edge: b, combine: "div" }), quotient);

  // Group g has g + 1 members.
  const index = Array.from({ length: 120 }, (_, group) => Array(group + 1).fill(group)).flat();
  await holds(engine.scatter(engine.full([index.length], 3), index, { reduce: "mean" }), () => 3);
  const graph = engine.graph({ src: index, dst: index, numNodes: 120 });
  const weights = engine.full([index.length], 41);
  await holds(engine.edgeNormalize(graph, weights, { by: "dst" }), (e) => Math.fround(1 / (index[e] + 1)));
}

export default Object.fromEntries(
  Object.entries(SLOPPY).map(([name, rewrite]) => [
    `division is correctly rounded where the GPU's is ${name}`,
    onSpareEngine(
      async (engine, { patch }) => {
        let rewritten = 0;
        patch(GPUDevice.prototype, "createShaderModule", (create, descriptor) => {
          const code = descriptor.code.replace(DIVISIONS, (_, x, y) => {
            rewritten++;
            return rewrite(`F(${x})`, `F(${y})`);
          });
          return create({ ...descriptor, code });
        });
        await checkDivisions(engine);
        ok(rewritten > 0, "some divisions to be rewritten");
      },
      ["webgpu"],
    ),
  ]),
);
