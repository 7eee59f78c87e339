// Runs calls on an engine, and compares each result with the model's. Works in Node and in a page.
import { array } from "../fuzz/model-arrays.mjs";
import { FORMULAS } from "../fuzz/model-formulas.mjs";
import { FAMILIES } from "./calls.mjs";

const describe = (op, args) =>
  `${op} ${JSON.stringify(args, (_, value) => (value?.data ? `${value.dtype} [${value.shape}]` : value))}`;

/** Zeros of either sign are equal, and a value beyond float32 is an infinity there. */
function mismatch(result, expected, [relative, absolute]) {
  const { shape, dtype, values } = array(result);
  if (`${dtype} [${shape}]` !== `${expected.dtype} [${expected.shape}]`) return `it is ${dtype} [${shape}]`;
  const stored = dtype === "float32" ? Math.fround : Number;
  const isWrong = (want, i) =>
    values[i] !== stored(want) &&
    !Object.is(values[i], want) &&
    !(Number.isFinite(want) && Math.abs(values[i] - want) <= Math.max(relative * Math.abs(want), absolute));
  const at = expected.values.findIndex(isWrong);
  return at < 0 ? undefined : `[${at}] is ${values[at]}, expected ${expected.values[at]}`;
}

/** Resolves to the arrays of an op's result, by name. The one array of a plain result is `values`. */
export async function run(engine, op, args) {
  const result = engine[op](...args);
  const parts = Object.entries(result.read ? { values: result } : result);
  const reads = parts.map(async ([name, part]) => [name, await part.read().finally(() => part.dispose())]);
  return Object.fromEntries(await Promise.all(reads));
}

/** Resolves to what is wrong with the results of the calls. */
async function failuresOf(engine, calls) {
  const failures = [];
  for (const [op, args, bound] of calls) {
    const [parts, expected] = [await run(engine, op, args), FORMULAS[op](...args)];
    for (const [name, part] of Object.entries(parts)) {
      const why = mismatch(part, expected.arg ? expected[name] : expected, bound || [0, 0]);
      if (why) failures.push(`${describe(op, args)}: ${name}: ${why}`);
    }
  }
  return failures;
}

/** Resolves to a report on one family of calls. */
export async function checkFamily(strew, options, family) {
  const engine = await strew.createEngine(options);
  const calls = [...FAMILIES[family](engine.backend === "webgpu")];
  const failures = await failuresOf(engine, calls);
  const { tensors, bytes } = engine.memory();
  engine.dispose();
  return { backend: engine.backend, hasCalls: calls.length > 10, failures, tensors, bytes };
}
