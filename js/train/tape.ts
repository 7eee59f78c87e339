// The tape: a record of the ops that followed tensors went through, and the walk back along it.
//
// It watches the one place where an engine's ops are called. A tensor is followed if it is an input, or a float result
// of an op on a followed tensor. The tape holds handles of its own, so the caller may dispose of anything at any time.

import { ACTIVATIONS, BINARIES, REDUCTIONS, UNARIES } from "../core/generated/names.js";
import type { DType, Engine, Graph, Input, Tensor } from "../core/index.js";
import { insideOf, observed } from "../core/inside.js";
import { another, type Floats, failing, graphHandle, hasMethod, indices, isTensor } from "../nn/check.js";
import { isFloat } from "../nn/entries.js";
import { keysOf } from "../shared/fields.js";
import type { On, Recorder, Rule } from "./rule.js";
import { RULES } from "./rules/index.js";

/** A followed value. */
export interface Node {
  readonly shape: readonly number[];
  /** The sum of what has come back so far. */
  grad?: Floats;
}

type Step = (g: never) => void;
type Held = { dispose(): void };

/** One op. */
interface Entry {
  /** What to do with the gradient of each of its results. */
  outputs: Map<Node, Step[]>;
  held: Held[];
}

/** Whether a value is a list or an object that may have tensors in it. */
const isContainer = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !ArrayBuffer.isView(value) && !hasMethod(value, "dispose");

/** The tensors in an op's arguments or result. The deepest lie four levels down, in a relation's graph. */
function tensorsIn(value: unknown, depth = 4, found: Tensor[] = []): Tensor[] {
  if (isTensor(value)) found.push(value);
  else if (depth > 0 && isContainer(value)) {
    const parts = Array.isArray(value)
      ? value.filter((item) => typeof item === "object")
      : keysOf(value).map((key) => value[key]);
    for (const part of parts) tensorsIn(part, depth - 1, found);
  }
  return found;
}

/** null means absent in any option, and so does undefined to a default value. */
function withoutNulls(arg: unknown): unknown {
  if (!isContainer(arg) || Array.isArray(arg)) return arg ?? undefined;
  return Object.fromEntries(keysOf(arg).map((key) => [key, arg[key] ?? undefined]));
}

/** A tensor's method as the op that it stands for. */
function asOp(name: string, [x, a, b]: unknown[]): [op: string, args: unknown[]] | undefined {
  const options = (key: string, given: unknown): object => ({ ...(withoutNulls(given) as object), [key]: name });
  if (BINARIES.includes(name)) return ["elementwise", [x, a, options("op", b)]];
  if (UNARIES.includes(name)) return ["unary", [x, options("op", a)]];
  if (ACTIVATIONS.includes(name)) return ["activate", [x, options("activation", a)]];
  return REDUCTIONS.includes(name) ? ["reduce", [x, options("reduce", a)]] : undefined;
}

/** Each engine's tapes, outermost first. */
const TAPES = new WeakMap<object, Tape[]>();

export function tapesOf(engine: Engine): Tape[] {
  const inside = insideOf(engine);
  if (!TAPES.has(inside)) TAPES.set(inside, []);
  return TAPES.get(inside) as Tape[];
}

export class Tape {
  readonly #engine: Engine;
  readonly #name: string;
  readonly #meet: ((tensor: Tensor) => void) | undefined;
  readonly #nodes = new WeakMap<object, Node>();
  readonly #entries: Entry[] = [];
  readonly #summed = new Set<Node>();
  /** While true, the engine's calls are the tape's own. */
  #isBusy = false;
  /** Whether the walk back will run a rule of the caller's own, which may use any tensor that the caller has made. */
  callsBack = false;

  /** `name` starts its error messages. `meet` is shown each argument that is not followed, and may follow it. */
  constructor(engine: Engine, name: string, meet?: (tensor: Tensor) => void) {
    this.#meet = meet;
    this.#engine = engine;
    this.#name = name;
  }

  /** Runs `body` in a scope with the tape on, and then lets go of all that the tape holds. */
  run<T>(body: () => T): T {
    const [engine, tapes] = [this.#engine, tapesOf(this.#engine)];
    const outer = insideOf(engine).observer;
    tapes.push(this);
    try {
      return observed(
        engine,
        (name, given, result) => {
          outer?.(name, given, result);
          const [op, args] = asOp(name, given) ?? [name, given];
          this.record(op, args, result, RULES[op as keyof typeof RULES]);
        },
        () => engine.scope(body),
      );
    } finally {
      tapes.pop();
      for (const { held } of this.#entries) for (const handle of held) handle.dispose();
      for (const node of this.#summed) node.grad?.dispose();
    }
  }

  nodeOf(value: unknown): Node | undefined {
    return this.#nodes.get(value as object);
  }

  follow(tensor: Tensor, node: Node = { shape: tensor.shape }): Node {
    this.#nodes.set(tensor, node);
    return node;
  }

  /** Notes a call. `held` is the tape's to dispose from now on, if it returns true. */
  record(op: string, args: unknown[], result: unknown, rule: Rule | null | undefined, held: Held[] = []): boolean {
    if (this.#isBusy) return false;
    const tensors = tensorsIn(args);
    for (const tensor of tensors) if (!this.#nodes.has(tensor)) this.#meet?.(tensor);
    const inputs = tensors.filter((tensor) => this.#nodes.has(tensor));
    const outputs = inputs.length > 0 ? tensorsIn(result).filter(({ dtype }) => isFloat(dtype)) : [];
    if (outputs.length === 0) return false;
    const entry: Entry = { outputs: new Map(outputs.map((output) => [this.follow(output), []])), held };
    this.#entries.push(entry);

    const isInner = tapesOf(this.#engine).at(-1) !== this;
    const other = [...inputs, ...outputs].find(({ dtype }) => dtype !== "float32");
    const passed = new Set<unknown>();
    if (rule && !isInner && !other) {
      this.#isBusy = true;
      try {
        const recorder = this.#recorder(entry, result, outputs[0] as Floats, passed);
        this.#engine.scope(() => rule(recorder, ...(args.map(withoutNulls) as never[])));
      } finally {
        this.#isBusy = false;
      }
    }
    // The refusal waits, since the result may turn out not to depend on this op.
    if (inputs.some((input) => !passed.has(input))) {
      const what = isInner ? "a grad inside a grad" : other ? `${other.dtype} values (in ${op})` : op;
      const refuse = (): never =>
        failing(this.#name)("BAD_ARGUMENT", `the result depends on an input through ${what}, which has no gradient`);
      for (const steps of entry.outputs.values()) steps.unshift(refuse);
    }
    return true;
  }

  /** `passed` gets each input that the rule gives a gradient. */
  #recorder({ outputs, held }: Entry, result: unknown, y: Floats, passed: Set<unknown>): Recorder {
    const engine = this.#engine;
    function hold<T extends Tensor | Graph>(handle: T): T {
      held.push(engine.keep(handle));
      return handle;
    }
    function keep<D extends DType>(input: Input, dtype: D): Tensor<D> {
      if (typeof input === "number") return hold(engine.full([], Math.fround(input), { dtype }));
      return hold(isTensor(input) ? another(input) : engine.tensor(input, { dtype })) as Tensor<D>;
    }
    const keepAll = (needs: readonly (Input | undefined)[]): unknown[] =>
      needs.map((need) => (need == null ? undefined : keep(need, "float32")));

    const passing = (steps: Step[]): On => {
      type Function = (g: unknown, ...kept: unknown[]) => unknown;
      const on = (input: unknown, needs: Input[], backward: Function): void => {
        const node = this.nodeOf(input);
        if (!node) return;
        const kept = keepAll(needs);
        passed.add(input);
        steps.push((g) => engine.scope(() => this.#add(node, backward(g, ...kept) as Floats)));
      };
      function through(needs: Input[], first: Function): On {
        const [kept, later] = [keepAll(needs), [] as Step[]];
        steps.push((g) => {
          if (later.length === 0) return;
          const shared = engine.scope(() => first(g, ...kept));
          for (const step of later) step(shared as never);
        });
        return passing(later);
      }
      return Object.assign(on, { through }) as unknown as On;
    };
    const from = (output: Tensor): On => passing(outputs.get(this.nodeOf(output) as Node) as Step[]);
    return {
      engine,
      result,
      y,
      on: from(y),
      from,
      ignore: (input) => void passed.add(input),
      keep,
      index: (input) => hold(another(indices(engine, input))) as Tensor<"int32">,
      graph: (graph) => hold(graphHandle(engine, graph)),
    };
  }

  #add(node: Node, g: Floats): void {
    const [before, shaped] = [node.grad, g.reshape(node.shape)];
    node.grad = this.#engine.keep(before ? before.add(shaped) : shaped);
    this.#summed.add(node);
    before?.dispose();
  }

  /** Walks back from `value`, and leaves its gradient in each input's node. Each op lets go of what it kept at once. */
  backward(value: Floats): void {
    const [engine, last] = [this.#engine, this.nodeOf(value)];
    this.#isBusy = true;
    if (last) this.#add(last, engine.full(value.shape, 1));
    for (let entry = this.#entries.at(-1); entry; entry = this.#entries.at(-1)) {
      for (const [{ grad }, steps] of entry.outputs) {
        if (grad) for (const step of steps) engine.scope(() => step(grad as never));
        grad?.dispose();
      }
      for (const handle of entry.held) handle.dispose();
      this.#entries.pop();
    }
  }
}
