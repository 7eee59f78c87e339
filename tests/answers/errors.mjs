// Errors that lead to the mistake: the caller's own line, the name that was called, and what to write instead.
import { assert, refuses } from "./check.mjs";

/** Calls `body` from a function with a known name, and expects that name in the stack of what it throws or rejects with. */
async function blamesCaller(body) {
  const callersOwnFunction = () => [body()];
  const error = await new Promise((resolve) => resolve(callersOwnFunction()[0])).then(
    () => new Error("there was no error"),
    (error) => error,
  );
  assert(error.name === "StrewError", String(error));
  assert(error.stack.startsWith(`StrewError: ${error.message}`), `the stack starts otherwise: ${error.stack}`);
  assert(error.stack.includes("callersOwnFunction"), `the stack lacks the caller: ${error.stack}`);
}

export default {
  async "the caller's line is in the stack of an error from deep in a model"({ engine, nn, train }) {
    const [store, limit] = [nn.parameters(engine), Error.stackTraceLimit];
    const model = nn.basicGnn(engine, store, "", { conv: "gat", inChannels: 1, hiddenChannels: 2, numLayers: 2 });
    const graph = { src: [0], dst: [5], numNodes: 1 };
    await blamesCaller(() => nn.embedding(engine, store, "e", { numEmbeddings: 1, embeddingDim: 1 }).forward([3]));
    await blamesCaller(() => train.adam(store).minimize(() => model.forward([[1]], graph).sum()));
    assert(Error.stackTraceLimit === limit, "the limit on frames was left changed");
  },
  async "the caller's line is in the stack of a promise that rejects, awaited or not"({ engine, strew, nn }) {
    const faulty = () => engine.gather([1], engine.index([3]).add(4));
    await blamesCaller(() => faulty().read());
    await blamesCaller(() => faulty().item());
    await blamesCaller(() => faulty() && engine.sync());
    await blamesCaller(() => strew.gather([1], [7]));
    await blamesCaller(() => strew.createEngine({ backend: "webgpu", gpu: { requestAdapter: async () => null } }));
    await blamesCaller(() => nn.readCheckpoint(new TextEncoder().encode("PK\x03\x04 and no more")));
  },
  async "an error starts with the method that was called"({ engine }) {
    const [x, flags] = [engine.tensor([1]), engine.tensor([1]).gt(0)];
    for (const name of ["exp", "relu", "var"])
      await refuses(() => flags[name](), "UNSUPPORTED_DTYPE", new RegExp(`^${name}: `));
    for (const name of ["sum", "argmax"])
      await refuses(() => x[name]({ axis: 3 }), "BAD_ARGUMENT", new RegExp(`^${name}: `));
    await refuses(() => x.mul("2"), "BAD_ARGUMENT", /^mul: /);
    await refuses(() => engine.elementwise(x, "2", { op: "mul" }), "BAD_ARGUMENT", /^elementwise: /);
  },
  async "calls that are written as in torch say how strew spells them"({ engine }) {
    const x = engine.tensor([[1, 2]]);
    for (const [call, hint] of [
      [() => x.softmax(-1), /\{axis: -1\}/],
      [() => x.argmax(1), /\{axis: 1\}/],
      [() => engine.concat([x, x], 1), /\{axis: 1\}/],
      [() => x.max(0), /\{axis: 0\}.*maximum/],
      [() => x.min(x), /minimum/],
      [() => x.transpose(0, 1), /axes/],
      [() => x.sum({ dim: 1 }), /"axis"/],
      [() => engine.sort(x, { dim: 1 }), /"axis"/],
      [() => x.mean({ axis: 1, keepdim: true }), /"keepDims"/],
    ]) {
      await refuses(call, "BAD_ARGUMENT", hint);
    }
  },
  async "a tensor is text, but no number"({ engine }) {
    const x = engine.full([2, 3], 1);
    assert(`${x}` === "Tensor(float32, [2, 3])", `${x}`);
    for (const use of [() => x * 2, () => x + 1, () => Math.max(x), () => Float32Array.of(x)]) {
      await refuses(use, "BAD_ARGUMENT", /item/);
    }
  },
  async "float64 timestamps are sent to wasm, and not cast"({ strew }) {
    const engine = await strew.createEngine({ threads: 1 });
    await refuses(
      () => engine.tensor(Float64Array.of(1.7e12)).add(1),
      "UNSUPPORTED_DTYPE",
      /^(?!.*cast).*backend: "wasm"/,
    );
    engine.dispose();
  },
};
