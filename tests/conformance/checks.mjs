// What the three runners share: decoding a case, walking its arrays, and counting what holds.

const CLASSES = {
  bool: Uint8Array,
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  int64: BigInt64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

/** A case that does not hold. */
export class Mismatch extends Error {}

export function check(condition, reason) {
  if (!condition) throw new Mismatch(reason);
}

export function describe(error) {
  if (error instanceof Mismatch) return error.message;
  return error?.code ? `${error.name} ${error.code}: ${error.message}` : String(error);
}

/** Runs each case. Resolves to `{passed, failures: [{name, reason}]}`. */
export async function tally(cases, run) {
  const report = { passed: 0, failures: [] };
  for (const testCase of cases) {
    try {
      await run(testCase);
      report.passed++;
    } catch (error) {
      report.failures.push({ name: testCase.name, reason: describe(error) });
    }
  }
  return report;
}

/** As `tally`, with `run(engine, testCase)` on one engine, which must be on the back end that the options name. */
export async function tallyOnEngine(strew, engineOptions, cases, run) {
  const { backend } = engineOptions;
  if (!["wasm", "webgpu"].includes(backend)) throw new TypeError(`unknown backend: ${backend}`);
  const engine = await strew.createEngine(engineOptions);
  try {
    return await tally(cases, (testCase) => {
      check(engine.backend === backend, `the engine runs on ${engine.backend}, not ${backend}`);
      return run(engine, testCase);
    });
  } finally {
    engine.dispose();
  }
}

export function describeMemory(engine) {
  const { tensors, bytes } = engine.memory();
  return `${tensors} tensors and ${bytes} bytes`;
}

/** Checks that `run` leaves the engine with the tensors and bytes that it had. */
export async function withoutLeaks(engine, run) {
  const before = describeMemory(engine);
  // A fault that is left on the engine would fail the next case.
  const outcome = await run().finally(() => engine.sync());
  const after = describeMemory(engine);
  check(after === before, `live memory went from ${before} to ${after}`);
  return outcome;
}

export const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
export const isContainer = (value) => typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
export const isTensor = (value) => typeof value?.read === "function";
export const isArray = (value) => !isTensor(value) && ArrayBuffer.isView(value?.data);

export function mapValues(container, convert) {
  if (Array.isArray(container)) return container.map((item, i) => convert(item, i));
  return Object.fromEntries(Object.entries(container).map(([key, item]) => [key, convert(item, key)]));
}

/** Deep equality, with typed arrays compared byte for byte. */
export function identical(a, b) {
  if (ArrayBuffer.isView(a) && ArrayBuffer.isView(b)) {
    const [left, right] = [bytesOf(a), bytesOf(b)];
    return left.length === right.length && left.every((byte, i) => byte === right[i]);
  }
  if (!isContainer(a) || !isContainer(b)) return Object.is(a, b);
  const keys = Object.keys(a);
  const alike = Array.isArray(a) === Array.isArray(b) && keys.length === Object.keys(b).length;
  return alike && keys.every((key) => key in b && identical(a[key], b[key]));
}

/** A case's JSON, with typed arrays, bigints and special numbers in place of their spellings. */
export function decode(node) {
  if (!isContainer(node)) return node;
  if ("base64" in node) {
    const { buffer } = Uint8Array.from(atob(node.base64), (character) => character.charCodeAt(0));
    if ("class" in node) return new globalThis[node.class](buffer);
    return { data: new CLASSES[node.dtype](buffer), shape: [...node.shape], dtype: node.dtype };
  }
  if ("number" in node) return Number(node.number);
  if ("bigint" in node) return BigInt(node.bigint);
  return "undefined" in node ? undefined : mapValues(node, decode);
}
