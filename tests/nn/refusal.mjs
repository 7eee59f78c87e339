import assert from "node:assert/strict";
import { StrewError } from "strew";

/** Asserts that `call` throws a StrewError with this code, whose message matches. */
export function assertRefused(call, code, message) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof StrewError, error);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}
