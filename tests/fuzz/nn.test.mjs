// Mutated checkpoint files and spoiled layer arguments. FUZZ_RUNS and FUZZ_SEED make a longer or another round.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { createEngine, StrewError } from "strew";
import { gatConv, gcnConv, ginConv, readSafetensors, sageConv } from "strew/nn";
import { junk, spoil, spoilers } from "./calls.mjs";

const SETTINGS = { numRuns: Number(process.env.FUZZ_RUNS ?? 20_000) / 4, seed: Number(process.env.FUZZ_SEED ?? 1) };

/** Gives what `call` does, or undefined if it throws a StrewError. */
function unlessRefused(call) {
  try {
    return call();
  } catch (error) {
    if (!(error instanceof StrewError)) throw error;
  }
}

function fileOf(header) {
  const text = Buffer.from(JSON.stringify(header, (_, value) => (typeof value === "bigint" ? Number(value) : value)));
  return Uint8Array.from([
    ...new Uint8Array(BigUint64Array.of(BigInt(text.length)).buffer),
    ...text,
    ...Array(28).keys(),
  ]);
}

test("a mutated file gives the bytes that its header names, or a StrewError", () => {
  const number = fc.oneof(fc.integer({ min: -2, max: 40 }), fc.constantFrom(2 ** 32, 2 ** 53, 0.5));
  const changes = fc.array(fc.record({ place: fc.nat(), key: fc.constant(null), make: number.map((n) => () => n) }), {
    maxLength: 2,
  });
  const flips = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 2 });
  let read = 0;
  const property = fc.property(changes, flips, fc.option(fc.nat(200), { freq: 2 }), (list, bytes, length) => {
    const header = {
      a: { dtype: "F32", shape: [2, 2], data_offsets: [0, 16] },
      b: { dtype: "I16", shape: [6], data_offsets: [16, 28] },
    };
    const file = fileOf(spoil([header], list)[0]).slice(0, length ?? undefined);
    for (const [at, value] of bytes) file[at % file.length] = value;
    const weights = unlessRefused(() => readSafetensors(file));
    if (!weights) return;
    read++;
    const start = 8 + Number(new DataView(file.buffer).getBigUint64(0, true));
    const entries = JSON.parse(Buffer.from(file.subarray(8, start)));
    assert.deepEqual(Object.keys(weights).sort(), Object.keys(entries).sort());
    for (const [name, { shape, data_offsets: ends }] of Object.entries(entries)) {
      const { buffer, byteOffset, byteLength, length: count } = weights[name].data;
      assert.deepEqual([weights[name].shape, count], [shape, shape.reduce((product, size) => product * size, 1)]);
      assert.deepEqual(new Uint8Array(buffer, byteOffset, byteLength), file.slice(start + ends[0], start + ends[1]));
    }
  });
  fc.assert(property, { ...SETTINGS, includeErrorInReport: true });
  assert.ok(read > SETTINGS.numRuns / 50, `only ${read} files were read`);
  fc.assert(
    fc.property(junk, (make) => void unlessRefused(() => readSafetensors(make()))),
    SETTINGS,
  );
});

test("a layer with spoiled arguments runs or gives a StrewError, and leaks nothing", async () => {
  const engine = await createEngine({ backend: "wasm", threads: 1 });
  const graph = engine.graph({ src: [0, 1], dst: [1, 1], numNodes: 2 });
  const ones = (...shape) => ({
    data: new Float32Array(shape.reduce((a, b) => a * b)).fill(1),
    shape,
    dtype: "float32",
  });
  const LAYERS = {
    gcnConv: () => [{ "c.lin.weight": ones(2, 2), "c.bias": ones(2) }, "c", { improved: true }],
    sageConv: () => [{ "c.lin_l.weight": ones(2, 2), "c.lin_r.weight": ones(2, 2) }, "c", { aggr: "max" }],
    gatConv: () => [
      { "c.lin.weight": ones(2, 2), "c.att_src": ones(1, 1, 2), "c.att_dst": ones(1, 1, 2) },
      "c",
      { concat: false },
    ],
    ginConv: () => [{ "c.eps": ones(1) }, "c", { nn: (h) => h }],
  };
  const property = fc.property(fc.constantFrom(...Object.keys(LAYERS)), spoilers, (name, list) => {
    const [weights, prefix, options, x] = spoil([...LAYERS[name](), ones(2, 2)], list);
    const layer = unlessRefused(() =>
      ({ gatConv, gcnConv, ginConv, sageConv })[name](engine, weights, prefix, options),
    );
    const result = layer && unlessRefused(() => layer.forward(x, graph));
    assert.ok(result || list.length > 0, "a valid call was refused");
    result?.dispose();
    layer?.dispose();
    assert.equal(engine.memory().tensors, 0);
  });
  fc.assert(property, { ...SETTINGS, includeErrorInReport: true });
  engine.dispose();
});
