import assert from "node:assert/strict";
import { test } from "node:test";
import { readSafetensors } from "strew/nn";
import { assertRefused } from "../nn/refusal.mjs";

/** `header` is an object, a string or bytes. */
function fileOf(header, data = [], claimedLength = undefined) {
  const text = Buffer.from(header.constructor === Object ? JSON.stringify(header) : header);
  const length = BigUint64Array.of(claimedLength ?? BigInt(text.length));
  return Buffer.concat([Buffer.from(length.buffer), text, Buffer.from(data)]);
}
const entry = (dtype, shape, ...offsets) => ({ dtype, shape, data_offsets: offsets });
const zeros = (length) => new Uint8Array(length);

const PAIR = Float32Array.of(1.5, -2);
const GOOD = fileOf({ __metadata__: { format: "pt" }, b: entry("F32", [2, 1], 1, 9), a: entry("U8", [], 0, 1) }, [
  7,
  ...new Uint8Array(PAIR.buffer),
]);
const EXPECTED = {
  a: { data: Uint8Array.of(7), shape: [], dtype: "uint8" },
  b: { data: PAIR, shape: [2, 1], dtype: "float32" },
};

test("reads unaligned tensors from any kind of buffer", () => {
  const shared = new Uint8Array(new SharedArrayBuffer(GOOD.length));
  shared.set(GOOD);
  const inside = Uint8Array.of(9, 9, 9, ...GOOD, 9).subarray(3, -1);
  for (const bytes of [GOOD, Uint8Array.from(GOOD).buffer, inside, shared, shared.buffer]) {
    assert.deepEqual({ ...readSafetensors(bytes) }, EXPECTED);
  }
});

test("the arrays are copies", () => {
  const bytes = Buffer.from(GOOD);
  const weights = readSafetensors(bytes);
  bytes.fill(0);
  assert.deepEqual({ ...weights }, EXPECTED);
});

test("reads every dtype that strew has", () => {
  for (const [name, dtype, Class, length = 1] of [
    ["BOOL", "bool", Uint8Array],
    ["I8", "int8", Int8Array],
    ["U16", "uint16", Uint16Array],
    ["I16", "int16", Int16Array],
    ["U32", "uint32", Uint32Array],
    ["I32", "int32", Int32Array],
    ["I64", "int64", BigInt64Array],
    ["F16", "float16", Uint16Array],
    ["BF16", "bfloat16", Uint16Array],
    ["F64", "float64", Float64Array],
    ["C64", "complex64", Float32Array, 2],
  ]) {
    const data = new Class(length);
    const { t } = readSafetensors(fileOf({ t: entry(name, [1], 0, data.byteLength) }, zeros(data.byteLength)));
    assert.deepEqual(t, { data, shape: [1], dtype });
  }
});

test("reads a padded header, an empty tensor and an empty file", () => {
  assert.deepEqual(readSafetensors(fileOf(`${JSON.stringify({ t: entry("F32", [0, 5], 0, 0) })}   `)).t.shape, [0, 5]);
  assert.deepEqual(Object.keys(readSafetensors(fileOf({}))), []);
});

test("__proto__ is only a key", () => {
  const weights = readSafetensors(fileOf(`{"__proto__":${JSON.stringify(entry("U8", [1], 0, 1))}}`, [5]));
  assert.deepEqual(Object.entries(weights), [["__proto__", { data: Uint8Array.of(5), shape: [1], dtype: "uint8" }]]);
  assert.deepEqual([weights.dtype, weights.constructor, {}.dtype], [undefined, undefined, undefined]);
});

test("every truncation is BAD_FILE", () => {
  for (let length = 0; length < GOOD.length; length++) {
    assertRefused(() => readSafetensors(GOOD.subarray(0, length)), "BAD_FILE", /^readSafetensors: /);
  }
});

for (const [name, bytes, message] of [
  ["a header over 100 MB", fileOf({}, [], 100_000_001n), /100000001 bytes, but the limit is 100000000/],
  ["a header of 2⁶⁴ - 1 bytes", fileOf({}, [], 2n ** 64n - 1n), /18446744073709551615/],
  ["a header past the end", fileOf({}, [], 50n), /50 bytes, but only 2 follow/],
  ["a header that is not JSON", fileOf("{nope"), /not JSON/],
  ["a header that is not UTF-8", fileOf([0x22, 0xff, 0x22]), /not JSON in UTF-8/],
  ["a header that is a list", fileOf("[]"), /expected an object/],
  ["a null entry", fileOf({ t: null }), /"t" is null/],
  ["an unknown dtype", fileOf({ t: entry("constructor", [], 0, 0) }), /unknown dtype "constructor"/],
  ["a negative size", fileOf({ t: entry("U8", [-1, -1], 0, 1) }, [0]), /shape \[-1, -1\]/],
  ["a fractional size", fileOf({ t: entry("U8", [0.5, 2], 0, 1) }, [0]), /shape \[0.5, 2\]/],
  ["rank 9", fileOf({ t: entry("U8", Array(9).fill(1), 0, 1) }, [0]), /up to 8 sizes/],
  ["a shape that overflows", fileOf({ t: entry("F32", [2 ** 32, 2 ** 32], 0, 0) }), /overflows/],
  ["an overflow times zero", fileOf({ t: entry("F32", [2 ** 40, 2 ** 40, 0], 0, 0) }), /overflows/],
  ["offsets past the end", fileOf({ t: entry("U8", [2 ** 40], 0, 2 ** 40) }, [0]), /there are only 1/],
  ["offsets that fall", fileOf({ t: entry("U8", [1], 1, 0) }, [0]), /data_offsets \[1, 0\]/],
  ["three offsets", fileOf({ t: entry("U8", [1], 0, 1, 1) }, [0]), /expected two/],
  ["too few bytes for the shape", fileOf({ t: entry("F32", [2], 0, 4) }, zeros(4)), /takes 8 bytes/],
  ["an overlap", fileOf({ a: entry("U8", [3], 0, 3), b: entry("U8", [2], 2, 4) }, zeros(4)), /"b" overlaps/],
  ["a gap", fileOf({ t: entry("U8", [1], 1, 2) }, zeros(2)), /follows a gap/],
  ["bytes left over", fileOf({}, zeros(3)), /last 3 bytes/],
  ["a web page", Buffer.from("<!doctype html><title>404</title>"), /web page/],
  ["torch.save's file", Buffer.from("PK\x03\x04\0\0\x08\x08\0\0"), /torch\.save/],
  ["a Git LFS pointer", Buffer.from("version https://example.com/spec/v1\n"), /Git LFS/],
]) {
  test(`${name} is BAD_FILE`, () => assertRefused(() => readSafetensors(bytes), "BAD_FILE", message));
}

test("a dtype that strew lacks is UNSUPPORTED_DTYPE", () => {
  const bytes = fileOf({ t: entry("F8_E4M3", [1], 0, 1) }, [0]);
  assertRefused(() => readSafetensors(bytes), "UNSUPPORTED_DTYPE", /"t" has dtype "F8_E4M3"/);
});

test("anything but bytes is BAD_ARGUMENT", () => {
  for (const value of [undefined, null, "model.safetensors", 8, [1, 2], Promise.resolve(GOOD), Symbol()]) {
    assertRefused(() => readSafetensors(value), "BAD_ARGUMENT", /expected an ArrayBuffer/);
  }
});

test("metadata names a tied tensor only where its value is the name of one in the file", () => {
  const metadata = { format: "pt", twin: "a", a: "b", chained: "twin", inherited: "toString", list: ["a"] };
  const header = { __metadata__: metadata, a: entry("U8", [], 0, 1), b: entry("U8", [], 1, 2) };
  const values = Object.entries(readSafetensors(fileOf(header, [7, 8]))).map(([name, { data }]) => [name, data[0]]);
  assert.deepEqual(Object.fromEntries(values), { a: 7, b: 8, twin: 7 });
});
