import { test } from "node:test";
import { runInFirefox } from "../support/firefox.mjs";
import { assertProbed } from "./project.mjs";

test("Firefox runs it on threads and on WebGPU", async () => {
  assertProbed(await runInFirefox("/tests/places/in-firefox.mjs"), { threads: 2, webgpu: true });
});

// The proof of room on the stack rests on how a wasm compiler lays out frames, so a second one is tried.
test("in Firefox too, the stack may overflow at any depth of an op", () =>
  runInFirefox("/tests/places/in-firefox.mjs", "overflow", "the stack may overflow at any depth of an op", "wasm", 2));

test("Firefox is prompted to look for finished work", () => {
  const name = "only Firefox is prompted to look for finished work, and only while a read waits";
  return runInFirefox("/tests/places/in-firefox.mjs", "counts", name, "webgpu", 1);
});
