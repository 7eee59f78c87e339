// A panic in Rust, which only a bug could cause, reaches the user with its message.
import assert from "node:assert/strict";
import { mock } from "node:test";

async function assertPanicIsTold(strew, threads) {
  const engine = await strew.createEngine({ backend: "wasm", threads });
  assert.equal(engine.threads, threads);
  const [logged, message] = [mock.method(console, "error", () => {}), /src\/web\/core\.rs.*index out of bounds/s];
  // The engine looks up each call's number in a Map. Rust has no call with this one.
  const { get } = Map.prototype;
  Map.prototype.get = function (key) {
    return key === "arange" ? 100_000 : get.call(this, key);
  };
  for (let round = 0; round < 2; round++) assert.throws(() => engine.arange(3), message);
  Map.prototype.get = get;
  assert.match(logged.mock.calls[0].arguments[0], message);
  assert.equal(await engine.arange(3).sum().item(), 3);
}

export default {
  "a panic is thrown with its message": (strew) => assertPanicIsTold(strew, 1),
  "a panic is thrown with its message in the threaded build": (strew) => assertPanicIsTold(strew, 2),
};
