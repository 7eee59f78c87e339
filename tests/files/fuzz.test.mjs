// Mutated and random checkpoints. FUZZ_RUNS and FUZZ_SEED make a longer or another round.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import fc from "fast-check";
import { StrewError } from "strew";
import { readCheckpoint } from "strew/nn";
import { call, checkpoint, dict, get, int, list, pickled, put, tensor, text, tuple } from "./forge.mjs";

const RUNS = Number(process.env.FUZZ_RUNS ?? 20_000) / 40;
const check = (numRuns, ...property) =>
  fc.assert(fc.asyncProperty(...property), {
    numRuns,
    seed: Number(process.env.FUZZ_SEED ?? 1),
    includeErrorInReport: true,
  });

/** Gives undefined if the file is refused. Any other code would be an exception that the reader did not foresee. */
const unlessRefused = (bytes) =>
  readCheckpoint(bytes).catch((error) => {
    assert.ok(error instanceof StrewError && ["BAD_FILE", "UNSUPPORTED_DTYPE"].includes(error.code), error);
  });

const anywhere = fc.noBias(fc.nat());
const flips = fc.array(fc.tuple(anywhere, fc.nat(255)), { minLength: 1, maxLength: 3 });

function flipped(bytes, changes) {
  const copy = Uint8Array.from(bytes);
  for (const [at, value] of changes) copy[at % copy.length] = value;
  return copy;
}

for (const name of ["protocol-2.pt", "zip64.pt"]) {
  test(`a damaged ${name} gives what the sound one does, or is refused`, async () => {
    const file = readFileSync(new URL(`saved/${name}`, import.meta.url));
    const sound = await readCheckpoint(file);
    let refused = 0;
    await check(RUNS / 4, flips, async (changes) => {
      const found = await unlessRefused(flipped(file, changes));
      if (found) assert.deepEqual(found, sound);
      else refused++;
    });
    assert.ok(refused > RUNS / 20, `only ${refused} were refused`);
  });
}

test("a mutated pickle with a sound checksum gives well-formed arrays, or is refused", async () => {
  const parameter = call("torch._utils", "_rebuild_parameter", tensor([2, 2], [1, 2]), "\x88");
  const scalars = list(
    int(-5),
    "G?\xf0\0\0\0\0\0\0",
    "I01\n",
    "L7L\n",
    "N",
    "\x8f(K\x01\x90",
    "C\x01a",
    "\x8c\x01a\x94",
  );
  const pickle = pickled(dict(text("w"), parameter + put(1), tuple(text("a"), "K\x02"), get(1), text("s"), scalars));
  const moves = fc.array(fc.tuple(anywhere, anywhere, fc.nat(12)), { maxLength: 2 });
  let read = 0;
  await check(RUNS * 3, flips, moves, async (changes, copies) => {
    const bytes = flipped(pickle, changes.slice(copies.length));
    for (const [to, from, length] of copies)
      bytes.copyWithin(to % bytes.length, from % bytes.length, (from % bytes.length) + length);
    const found = await unlessRefused(checkpoint("", { entries: { "data.pkl": bytes } }));
    if (!found) return;
    read++;
    for (const { data, shape } of Object.values(found.weights))
      assert.equal(
        data.length,
        shape.reduce((a, b) => a * b, 1),
      );
    for (const value of Object.values(found.metadata)) assert.match(typeof value, /string|number|boolean/);
  });
  assert.ok(read > RUNS / 4, `only ${read} were read`);
});

test("a random view gives the elements that its strides name, and is refused if one is outside its storage", async () => {
  const storage = Float32Array.from({ length: 100 }, (_, i) => i);
  const axis = fc.tuple(fc.oneof(fc.nat(3), fc.constant(17)), fc.oneof(fc.nat(3), fc.nat(20)));
  await check(RUNS, fc.array(axis, { maxLength: 4 }), fc.nat(60), async (axes, offset) => {
    let places = [offset];
    for (const [length, stride] of axes)
      places = places.flatMap((at) => Array.from({ length }, (_, i) => at + i * stride));
    const [shape, strides] = [0, 1].map((part) => axes.map((each) => each[part]));
    const found = await unlessRefused(
      checkpoint(tensor(shape, strides, { offset }), { entries: { "data/0": storage.buffer } }),
    );
    const fits = places.every((at) => at < storage.length);
    assert.deepEqual(
      found?.weights[""],
      fits ? { data: Float32Array.from(places), shape, dtype: "float32" } : undefined,
    );
  });
});
