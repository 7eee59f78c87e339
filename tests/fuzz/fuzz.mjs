// Throws spoiled calls at every public function. Each must give the model's answer or a StrewError. Runs anywhere.
import fc from "fast-check";
import { CALLS, junk, spoil, spoilers } from "./calls.mjs";
import { answer } from "./model.mjs";
import { array } from "./model-arrays.mjs";
import { ORDER_CALLS, orderAnswer } from "./order.mjs";

/** Huge values absorb their neighbours in float32, and WebGPU leaves arithmetic on special ones to the device. */
const isWild = (value) => !(Math.abs(value) < 1e4);

function hasWildValue(node, depth = 0) {
  if (typeof node === "number" || typeof node === "bigint") return isWild(Number(node));
  try {
    return (
      typeof node === "object" &&
      node !== null &&
      depth < 6 &&
      Object.values(node).some((part) => hasWildValue(part, depth + 1))
    );
  } catch {
    return false;
  }
}

function compare(got, expected, checksValues, backend) {
  if (!Array.isArray(expected.values)) {
    if (`${Object.keys(got).sort()}` !== `${Object.keys(expected).sort()}`)
      throw new Error("the result has other keys");
    for (const key of Object.keys(expected)) compare(got[key], expected[key], checksValues, backend);
    return;
  }
  const { shape, dtype, values } = array(got);
  const slack = /16$/.test(dtype) ? 2e-2 : 1e-4;
  const fits = (want, i) =>
    Object.is(values[i], want) ||
    Math.abs(values[i] - want) <= slack * (1 + Math.abs(want)) ||
    (backend === "webgpu" && isWild(want));
  if (`${dtype} ${shape}` !== `${expected.dtype} ${expected.shape}` || (checksValues && !expected.values.every(fits))) {
    throw new Error(
      `got ${dtype} [${shape}] ${values}, expected ${expected.dtype} [${expected.shape}] ${expected.values}`,
    );
  }
}

async function readAll(result) {
  if (typeof result.read === "function") return result.read().finally(() => result.dispose());
  return Object.fromEntries(
    await Promise.all(Object.entries(result).map(async ([key, part]) => [key, await readAll(part)])),
  );
}

/** Resolves to how many calls were answered and how many refused. */
export async function fuzz(strew, backend, numRuns, seed) {
  const engine = await strew.createEngine({ backend, threads: 1 });
  strew.configure({ backend, threads: 1 });
  const tally = { backend: engine.backend, answered: 0, refused: 0 };
  async function attempt(call) {
    try {
      const result = await call();
      tally.answered++;
      return result;
    } catch (error) {
      if (!(error instanceof strew.StrewError)) throw error;
      tally.refused++;
    }
  }

  const ops = fc.asyncProperty(
    fc.constantFrom(...Object.keys(CALLS)),
    spoilers,
    fc.boolean(),
    async (op, list, isTopLevel) => {
      const args = spoil(CALLS[op](), list);
      const result = await attempt(() => (isTopLevel ? strew[op](...args) : readAll(engine[op](...args))));
      const model = op in ORDER_CALLS ? orderAnswer : answer;
      if (result) compare(result, model(op, args, isTopLevel), !hasWildValue(args), backend);
      else if (list.length === 0) throw new Error("a valid call was refused");
    },
  );
  await fc.assert(ops, { numRuns, seed, includeErrorInReport: true });

  const tensor = engine.tensor([1, 2, 3, 4]);
  // Without the sync, a result that the scope disposes of would never be computed.
  const computed = (call) =>
    engine.scope(() => {
      call();
      return [engine.sync()];
    })[0];
  const others = [
    ...["tensor", "index", "graph", "full", "arange", "random", "fromBuffer", "keep"].map(
      (name) => (a, b) => computed(() => engine[name](a, b)),
    ),
    ...["reshape", "pow", "leakyRelu", "var", "argmax"].map((name) => (a) => computed(() => tensor[name](a))),
    (a) => void engine.scope(a),
    (a) => tensor.read(a),
    (a, b) => tensor.copyTo(a, b),
    (a) => strew.configure(a),
    async (a) => (await strew.createEngine(a)).dispose(),
  ];
  const methods = fc.asyncProperty(
    fc.constantFrom(...others),
    junk,
    junk,
    async (call, a, b) => void (await attempt(() => call(a(), b()))),
  );
  await fc.assert(methods, { numRuns: numRuns / 10, seed, includeErrorInReport: true });

  tensor.dispose();
  await engine.sync();
  const { tensors, bytes } = engine.memory();
  engine.dispose();
  return { ...tally, tensors, bytes };
}
