// Assertions for scenarios, which run in a page.

export function ok(condition, what) {
  if (!condition) throw new Error(`expected ${what}`);
}

export function equal(actual, expected, what = "the result") {
  const show = (value) => (typeof value === "object" && value !== null ? `[${Array.from(value)}]` : String(value));
  ok(show(actual) === show(expected), `${what} to be ${show(expected)}, not ${show(actual)}`);
}

/** Checks every element of a tensor against `expected(i)`, and disposes it. */
export async function holds(tensor, expected, tolerance = 0) {
  const { data } = await tensor.read();
  tensor.dispose();
  ok(data.length > 0, "some values");
  for (let i = 0; i < data.length; i++) {
    const want = expected(i);
    if (data[i] !== want && !(Math.abs(Number(data[i] - want)) <= tolerance)) equal(data[i], want, `element ${i}`);
  }
}

function check(error, code, pattern) {
  ok(error?.name === "StrewError" && error.code === code, `${code}, not ${error?.code ?? ""} ${error}`);
  ok(pattern.test(error.message), `a message like ${pattern}, not "${error.message}"`);
}

export function throws(call, code, pattern = /./) {
  try {
    call();
  } catch (error) {
    return check(error, code, pattern);
  }
  ok(false, `${code} from the call`);
}

export const rejects = (promise, code, pattern = /./) =>
  promise.then(
    () => ok(false, `a rejection with ${code}`),
    (error) => check(error, code, pattern),
  );

export function filled(Class, length, value) {
  const array = new Class(length);
  for (let i = 0; i < length; i++) array[i] = value(i);
  return array;
}

/** A scenario that may leave tensors and faults on its engine. The closing checks get a new one. */
export const onSpareEngine = (body, on) => ({
  on,
  async run(tools) {
    await body(await tools.open(), tools);
    await tools.open();
  },
});

/** Runs `body` as a scope and then disposes of its result. A scope would not compute a result that it dropped itself. */
export function discard(engine, body) {
  const disposeAll = (part) => (part.dispose ? part.dispose() : Object.values(part).forEach(disposeAll));
  disposeAll(engine.scope(body));
}

export const pause = (ms = 0) => new Promise((resolve) => setTimeout(resolve, ms));
