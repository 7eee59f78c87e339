// readCheckpoint on made-up files: odd ones that it must read, and bad ones that it must refuse.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readCheckpoint, writeSafetensors } from "strew/nn";
import {
  assertUnread,
  call,
  checkpoint,
  dict,
  get,
  int,
  list,
  name,
  pickled,
  put,
  STORAGE,
  tensor,
  text,
  tuple,
  zip,
} from "./forge.mjs";

const ALL = tensor([4], [1]);
const FOUR = { data: Float32Array.of(1, 2, 3, 4), shape: [4], dtype: "float32" };
const lone = async (bytes) => (await readCheckpoint(bytes)).weights[""];
const latin1 = (string) => Buffer.from(string, "latin1");

/** `levels` containers, each of which holds the one before twice. */
const doubled = (leaf, levels, make = list) =>
  Array.from({ length: levels }).reduce((inner) => make(inner + put(0), get(0)), leaf);
const nested = (depth) => `${"]".repeat(depth)}${int(1)}${"a".repeat(depth)}`;

test("any kind of buffer is read, and may change as soon as the call returns", async () => {
  for (const file of [checkpoint(ALL), checkpoint(ALL, { deflate: true }), writeSafetensors({ "": FOUR })]) {
    const shared = new Uint8Array(new SharedArrayBuffer(file.length));
    shared.set(file);
    for (const view of [Buffer.from(file), Uint8Array.of(9, ...file, 9).subarray(1, -1), shared]) {
      const promise = lone(view);
      view.fill(0);
      assert.deepEqual(await promise, FOUR);
    }
    const { buffer } = Uint8Array.from(file);
    const view = new Uint8Array(buffer);
    const promise = lone(buffer);
    structuredClone(buffer, { transfer: [buffer] });
    assert.deepEqual(await promise, FOUR);
    for (const detached of [buffer, view]) await assertUnread(detached, /empty/);
  }
});

test("anything but bytes is BAD_ARGUMENT", async () => {
  for (const value of [undefined, "model.pt", [80, 75], new Blob([]), new Response(""), Promise.resolve(STORAGE)]) {
    await assertUnread(value, /expected an ArrayBuffer/, "BAD_ARGUMENT");
  }
});

test("the zip may have any folder, a comment, and bytes after its end", async () => {
  for (const folder of ["", "größe v1.2/", "runs/data/"])
    assert.deepEqual(await lone(checkpoint(ALL, { folder })), FOUR);
  assert.deepEqual(await lone(checkpoint(ALL, { comment: "c".repeat(65_535) })), FOUR);
  assert.deepEqual(await lone(Buffer.concat([checkpoint(ALL), latin1("\r\n")])), FOUR);
});

test("a deflated storage of many pieces is read", async () => {
  const data = new Float32Array(50_000).map((_, i) => Math.sin(i));
  const file = checkpoint(tensor([data.length], [1]), { deflate: true, entries: { "data/0": data.buffer } });
  assert.deepEqual((await lone(file)).data, data);
});

test("a big-endian file is swapped by each number's width", async () => {
  const entries = { byteorder: "big", "data/0": Buffer.from(STORAGE).swap32(), "data/1": [0, 1, 2, 0] };
  const body = list(ALL, tensor([2], [1], { type: "ComplexFloat" }), tensor([2], [1], { type: "Short", key: "1" }));
  const { weights } = await readCheckpoint(checkpoint(body, { entries }));
  assert.deepEqual(
    Object.values(weights).map(({ data }) => data),
    [FOUR.data, FOUR.data, Int16Array.of(1, 512)],
  );
});

test("tensors that share a storage share nothing once read", async () => {
  const { weights } = await readCheckpoint(checkpoint(doubled(ALL, 1)));
  weights[0].data.fill(0);
  weights[0].shape.pop();
  assert.deepEqual(weights[1], FOUR);
});

test("a tensor from a device with no storage of its own is read", async () => {
  const body = call(
    "torch._utils",
    "_rebuild_device_tensor_from_cpu_tensor",
    ALL,
    name("torch", "float32"),
    text("xla:0"),
  );
  assert.deepEqual(await lone(checkpoint(body)), FOUR);
});

test("an empty tensor costs nothing, however long its other axes", async () => {
  assert.deepEqual((await lone(checkpoint(tensor([2 ** 40, 0], [7, 9], { offset: 99 })))).shape, [2 ** 40, 0]);
});

test("no name is looked up, and __proto__ is only a key", async () => {
  const proto = text("__proto__");
  const calls = list(
    call("builtins", "eval", text("throw 1")),
    call("constructor", "constructor"),
    `${list()}${tuple(int(1))}R`,
  );
  const found = await readCheckpoint(checkpoint(dict(proto, ALL, text("run"), calls)));
  assert.deepEqual(
    [Object.entries(found.weights), found.skipped],
    [[["__proto__", FOUR]], ["run.0", "run.1", "run.2"]],
  );
  const { metadata } = await readCheckpoint(checkpoint(dict(proto, int(1), text("constructor"), dict(proto, int(2)))));
  assert.deepEqual(Object.entries(metadata).flat(), ["__proto__", 1, "constructor.__proto__", 2]);
});

test("containers nest 100 deep, and without limit in what is passed over", async () => {
  assert.deepEqual(Object.values((await readCheckpoint(checkpoint(nested(100)))).metadata), [1]);
  const body = list(call("a", "B", nested(100_000), doubled(int(1), 60)));
  assert.deepEqual((await readCheckpoint(checkpoint(body))).skipped, ["0"]);
});

test("an int of 128 bits is read, and a longer one is passed over", async () => {
  const body = list(`\x8a\x11${"\xff".repeat(16)}\0`, `\x8a\x12${"\x01".repeat(18)}`);
  const { metadata, skipped } = await readCheckpoint(checkpoint(body));
  assert.deepEqual([metadata, skipped], [{ 0: String(2n ** 128n - 1n) }, ["1"]]);
});

const claiming = (claims, options) => checkpoint(ALL, { claims: { "data/0": claims }, ...options });
const PICKLE = pickled(int(1));

for (const [what, make, message, code] of [
  ["a list in itself", () => checkpoint(`]${put(0)}${get(0)}a`), /contains itself/],
  ["nesting 101 deep", () => checkpoint(nested(101)), /nested over 100 deep/],
  ["a key nested 100,000 deep", () => checkpoint(dict(`)${"\x85".repeat(100_000)}`, "N")), /nested over 100 deep/],
  ["2²⁰ values", () => checkpoint(doubled("N", 20)), /over 1000000 values/],
  ["2⁶⁰ empty lists", () => checkpoint(doubled("]", 60)), /unpacks to over/],
  ["a key of 2⁶⁰ parts", () => checkpoint(dict(doubled(")", 60, tuple), "N")), /over 1000000 values/],
  ["a long key used many times", () => checkpoint(doubled(dict(text("k".repeat(10_000)), "N"), 16)), /unpacks to over/],
  ["a tensor used many times", () => checkpoint(doubled(tensor([2 ** 20], [0]), 8)), /unpacks to over/],
  ["a stride of 0 that makes a terabyte", () => checkpoint(tensor([2 ** 38], [0])), /unpacks to over 671\d{5} bytes/],
  ["an entry that claims 4 GB", () => claiming({ size: 4e9 }, { deflate: true }), /unpacks to over/],
  ["an entry that unpacks to more than it claims", () => claiming({ size: 8 }, { deflate: true }), /damaged/],
  ["4,000,000 instructions", () => checkpoint("\x80\x02".repeat(4e6)), /over 4000000 instructions/],
  ["a small zip of many instructions", () => checkpoint("(1".repeat(1e6), { deflate: true }), /unpacks to over/],
  ["a string that claims 4 GB", () => checkpoint("X\xff\xff\xff\xff"), /cut short/],
  ["bytes that claim 2⁶⁴", () => checkpoint(`\x96${"\xff".repeat(8)}`), /cut short/],
  ["a value that was never remembered", () => checkpoint(get(3)), /damaged/],
  ["a key with no value", () => checkpoint(dict(text("a"))), /damaged/],
  ["a shape that overflows", () => checkpoint(tensor([2 ** 40, 2 ** 40], [0, 0])), /overflows/],
  ["rank 9", () => checkpoint(tensor(Array(9).fill(1), Array(9).fill(1))), /up to 8 sizes/],
  ["a negative size", () => checkpoint(tensor([-1], [1])), /shape \[-1\]/],
  ["a negative stride", () => checkpoint(tensor([2], [-1], { offset: 1 })), /damaged/],
  ["too few strides", () => checkpoint(tensor([2, 2], [1])), /damaged/],
  ["a view past its storage", () => checkpoint(dict(text("w"), tensor([2], [3], { offset: 1 }))), /"w" is cut short/],
  ["a missing storage", () => checkpoint(tensor([1], [1], { key: "1" })), /damaged/],
  [
    "an unknown dtype",
    () => checkpoint(tensor([1], [1], { type: "Constructor" })),
    /"constructor"/,
    "UNSUPPORTED_DTYPE",
  ],
  ["an unknown byte order", () => checkpoint(ALL, { entries: { byteorder: "middle" } }), /damaged/],
  ["a wrong checksum", () => claiming({ checksum: 1 }), /"archive\/data\/0" is cut short or damaged/],
  ["an entry that is not deflate", () => claiming({ method: 8 }), /damaged/],
  ["an entry past the end", () => claiming({ start: 1e6 }), /cut short/],
  ["an encrypted zip", () => claiming({ flags: 1 }), /encrypted/],
  ["bzip2", () => claiming({ method: 12 }), /does not use deflate/],
  ["an entry listed twice", () => zip(["a/data.pkl", "a/data.pkl"].map((path) => [path, PICKLE])), /damaged/],
  ["two checkpoints in a zip", () => zip(["a/data.pkl", "b/data.pkl"].map((path) => [path, PICKLE])), /expected one/],
  ["tensors whose keys collide", () => checkpoint(dict(text("a.0"), ALL, text("a"), list(ALL))), /the key "a\.0"/],
  ["numbers whose keys collide", () => checkpoint(dict(text("1"), int(1), int(1), int(2))), /the key "1"/],
  ["a zip around a checkpoint", () => zip([["model.pt", checkpoint(ALL)]]), /\["model\.pt"\].*unzip it/],
  ["npz", () => zip([["x.npy", STORAGE]]), /NumPy's arrays as tensors/],
  ["npy", () => latin1("\x93NUMPY\x01\0v\0{'descr'"), /NumPy's arrays as tensors/],
  ["gzip", () => gzipSync(checkpoint(ALL)), /gzip; unzip it/],
  ["ONNX", () => latin1("\x08\x08\x12\x07pytorch"), /ONNX.*loadOnnx/],
  ["a bare pickle", () => latin1("\x80\x04\x95<\0\0\0\0\0\0\0}"), /pickle.*torch\.save it again/],
  ["JSON", () => latin1('{"error": "gone"}'), /JSON; check the URL/],
  ["a web page", () => Buffer.from("\ufeff\n<!DOCTYPE html>"), /web page; check the URL/],
  ["a server's message", () => latin1("404: Not Found"), /text; check the URL/],
  ["a Git LFS pointer", () => latin1("version https://example.com/spec/v1\n"), /git lfs pull/],
  ["an empty file", () => new Uint8Array(), /empty/],
]) {
  test(`refuses ${what}`, () => assertUnread(make(), message, code));
}

test("every truncation is BAD_FILE", async () => {
  const [file, pickle] = [checkpoint(ALL), pickled(ALL)];
  for (let length = 2; length < file.length; length++) await assertUnread(file.subarray(0, length), /cut short/);
  for (let length = 0; length < pickle.length; length++) {
    await assertUnread(checkpoint("", { entries: { "data.pkl": pickle.subarray(0, length) } }), /cut short/);
  }
});
