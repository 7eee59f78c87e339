// A loaded model, and its two ways to run.
import { type DType, type Engine, StrewError, type Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import { another, checkEngine, failing } from "../nn/check.js";
import { viewOf } from "../nn/files/arrays.js";
import { badFile, blame, refuse } from "../nn/files/errors.js";
import { ANY_TEXT, hintFor, type Mistake, OTHER_FORMATS, startOf, WRONG_DOWNLOADS } from "../nn/files/mistakes.js";
import { listOf, readOptions } from "../nn/options.js";
import { DISPOSE } from "../shared/dispose.js";
import type { Usable } from "../shared/platform.js";
import { isRecord, show } from "../shared/show.js";
import { traced } from "../shared/trace.js";
import { Context } from "./context.js";
import { type Feeds, valuesOf } from "./feeds.js";
import { type Declared, type Model, readModel } from "./graph.js";
import { type Allowance, interpret } from "./interpret.js";
import { counter, LIMITS } from "./limits.js";
import { forget, Memory, Store } from "./memory.js";
import { Message } from "./message.js";
import { countOf, FEW, itemsOf, type Value } from "./value.js";
import { type ExternalData, weightReader } from "./weights.js";

/** A size is a number, or the name of one that varies. */
export interface Port {
  name: string;
  dtype: DType;
  shape: (number | string)[];
}

export interface RunOptions {
  /** The values to give, by name, inner ones too. By default they are the model's outputs. */
  outputs?: readonly string[];
}

export interface OnnxModel extends Usable {
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /**
   * Gives new handles, of the file's dtypes. What depends only on integer inputs, sizes and weights (loops, degrees,
   * sorts) is remembered with those Tensors or that Graph, so a later run on the same graph reads nothing back.
   */
  run(feeds: Feeds, options?: RunOptions): Promise<Record<string, Tensor>>;
  /**
   * The same at once, for use in `scope` and `grad`. If a size depends on values (as after PyG drops self loops) that no
   * earlier `run` has seen, it is BAD_ARGUMENT.
   */
  forward(feeds: Feeds, options?: RunOptions): Record<string, Tensor>;
  dispose(): void;
}

const CHECKPOINTS: Mistake[] = [
  [
    /^(PK|.{4}\0{4}\s*\{)/s,
    "a checkpoint, which has weights but no model; use readCheckpoint from strew/nn, or torch.onnx.export",
  ],
];

function decode(bytes: ArrayBuffer | Uint8Array): Message {
  const file = viewOf(bytes);
  counter(LIMITS.bytes, "bytes")(file.length);
  // Every exporter writes the format's version first. A safetensors file may start with the same byte.
  const mistakes = startOf(file).startsWith("\x08") ? [] : [...OTHER_FORMATS, ...WRONG_DOWNLOADS, ANY_TEXT];
  const hint = hintFor(file, [...CHECKPOINTS, ...mistakes]);
  if (hint.includes("looks like") && !startOf(file).startsWith(":")) badFile(`the file is not ONNX${hint}`);
  return new Message(file, counter(LIMITS.fields, "protobuf fields"));
}

const allowance = (admits: Allowance["admits"] = () => true): Allowance => ({
  expand: counter(LIMITS.expansion, "elements in arrays that are made of constants"),
  admits,
});

/** How many elements the nodes that run at loading may read in all. */
const FOLDED_READS = 2 ** 28;

/**
 * Runs the nodes that need no input. That checks them, and the few numbers that they give need not be worked out again.
 * Loading must be quick whatever the file holds, so slow work is left to the runs.
 */
function foldConstants(model: Model, memory: Memory): void {
  const [c, names] = [new Context(memory), model.nodes.flatMap(({ outputs }) => outputs).filter(Boolean)];
  c.stores.set(0, new Store(0, false));
  c.isLoading = true;
  let [values, left] = [[] as (Value | undefined)[], FOLDED_READS];
  const isQuick: Allowance["admits"] = ({ op }, reads) => {
    const cost = op.isCostly ? Infinity : reads.reduce((total, { shape }) => total + countOf(shape), 0);
    if (cost > left) return false;
    left -= cost;
    return true;
  };
  try {
    values = interpret(c, model, names, () => undefined, allowance(isQuick));
  } catch (error) {
    // With no input involved, the fault is the file's.
    if (error instanceof StrewError && error.code !== "OUT_OF_MEMORY") badFile(error.message);
    throw error;
  }
  for (const [at, value] of values.entries()) if (value?.items) model.constants.set(names[at] as string, value);
}

function outputOf(c: Context, value: Value): Tensor {
  const { dtype, shape, items } = value;
  // Only on the host does an int64 have all its bits.
  if (items && dtype === "int64" && countOf(shape) <= FEW)
    return c.engine.tensor({ data: BigInt64Array.from(itemsOf(value) as bigint[]), shape });
  return another(c.tensor(value).cast(dtype));
}

class Loaded {
  #model: Model | undefined;
  readonly #memory: Memory;
  /** The weights' handles. */
  readonly #owned: Iterable<{ dispose(): void }>;

  constructor(engine: Engine, file: Message, files: ExternalData) {
    const [memory, weightOf] = [new Memory(engine), weightReader(engine, files)];
    const weight = (array: Message): Value => ({
      ...weightOf(array),
      isConstant: true,
      origin: { id: memory.newIds(), owner: 0 },
    });
    this.#memory = memory;
    [this.#model, this.#owned] = insideOf(engine).lifetimes.collect(() => {
      const model = readModel(file, weight);
      engine.scope(() => foldConstants(model, memory));
      return model;
    });
  }

  get model(): Model {
    return this.#model ?? refuse("DISPOSED", "the model has been disposed");
  }

  #wanted(method: string, options: unknown): readonly string[] {
    const names = (value: unknown) => listOf(value, (name) => (typeof name === "string" ? name : undefined));
    const { nodes, constants, ports } = this.model;
    const { outputs } = readOptions(refuse, options, { outputs: ["a list of names", names] });
    const isKnown = (name: string): boolean =>
      constants.has(name) ||
      ports.inputs.some((port) => port.name === name) ||
      nodes.some((node) => node.outputs.includes(name));
    const unknown = outputs?.find((name) => !name || !isKnown(name));
    if (unknown !== undefined)
      refuse(
        "BAD_ARGUMENT",
        `${method} has no value ${show(unknown)} to give; the outputs are ${show(this.model.outputs)}`,
      );
    return outputs ?? this.model.outputs;
  }

  /** A scope. If it fails, the work that it gave to the inputs' stores is forgotten. */
  #scope<T>(c: Context, body: () => T): T {
    c.added = [];
    try {
      return c.engine.scope(body);
    } catch (error) {
      c.added.forEach(forget);
      for (const read of c.reads ?? []) read.catch(() => {});
      throw error;
    }
  }

  /** Undefined if an output waits for a read. */
  #attempt(c: Context, inputs: Map<string, Value>, wanted: readonly string[]): Record<string, Tensor> | undefined {
    const values = interpret(c, this.model, wanted, (name) => inputs.get(name), allowance());
    if (values.includes(undefined)) return undefined;
    return Object.fromEntries(wanted.map((name, at) => [name, outputOf(c, values[at] as Value)]));
  }

  forward(feeds: Feeds, options?: RunOptions): Record<string, Tensor> {
    const [c, wanted] = [new Context(this.#memory), this.#wanted("the model", options)];
    return this.#scope(c, () => this.#attempt(c, valuesOf(c, this.model.ports.inputs, feeds), wanted)) as Record<
      string,
      Tensor
    >;
  }

  async run(feeds: Feeds, options?: RunOptions): Promise<Record<string, Tensor>> {
    const [c, wanted] = [new Context(this.#memory), this.#wanted("the model", options)];
    // The caller's own scope may end before this call does, so what outlives an attempt is kept.
    const inputs = this.#scope(c, () => valuesOf(c, this.model.ports.inputs, feeds));
    const held = [...inputs.values()].map(({ tensor }) => c.engine.keep(tensor as Tensor));
    try {
      for (;;) {
        c.reads = [];
        const outputs = this.#scope(c, () => this.#attempt(c, inputs, wanted));
        if (outputs) {
          for (const output of Object.values(outputs)) c.engine.keep(output);
          return outputs;
        }
        await Promise.all(c.reads);
      }
    } finally {
      for (const tensor of held) tensor.dispose();
    }
  }

  dispose(): void {
    this.#model = undefined;
    this.#memory.release();
    for (const handle of this.#owned) handle.dispose();
  }
}

const portOf = ({ name, dtype, shape = [] }: Declared): Port => ({ name, dtype, shape: [...shape] });

function naming<T>(op: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    return blame(op, error);
  }
}

/**
 * Loads a model of opset 13 to 24. A file that is damaged, is past a limit or has ops that strew lacks is BAD_FILE, and
 * so is one whose `externalData` is missing. Nothing is fetched. Floats of any dtype are read as float32. The model
 * outlives any scope.
 */
export function loadOnnx(
  engine: Engine,
  bytes: ArrayBuffer | Uint8Array,
  options?: { externalData?: ExternalData },
): OnnxModel {
  checkEngine(failing("loadOnnx"), engine);
  const loaded = naming("loadOnnx", () => {
    const files = (value: unknown) =>
      isRecord(value) && !ArrayBuffer.isView(value) ? (value as ExternalData) : undefined;
    const { externalData = {} } = readOptions(refuse, options, {
      externalData: ["an object of bytes by file name", files],
    });
    return new Loaded(engine, decode(bytes), externalData);
  });
  const dispose = (): void => loaded.dispose();
  const model = {
    inputs: loaded.model.ports.inputs.map(portOf),
    outputs: loaded.model.ports.outputs.map(portOf),
    run: (feeds: Feeds, options?: RunOptions) =>
      traced(() => loaded.run(feeds, options).catch((error) => blame("run", error))),
    forward: (feeds: Feeds, options?: RunOptions) => naming("forward", () => loaded.forward(feeds, options)),
    dispose,
    [DISPOSE]: dispose,
  };
  return model as OnnxModel;
}
