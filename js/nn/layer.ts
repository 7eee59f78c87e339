// What every layer does alike: find its source, own its weights, and leave nothing behind but its result.

import { type Engine, type Graph, type Input, StrewError, type Tensor } from "../core/index.js";
import { DISPOSE } from "../shared/dispose.js";
import type { Usable } from "../shared/platform.js";
import { another, checkEngine, checkNoMore, type Fail, type Floats, failing, reading, unexpected } from "./check.js";
import { type Entries, fixedEntries, liveEntriesOf, type Parameter } from "./entries.js";
import type { Weights } from "./files/index.js";
import { type Build, checkAllUsed, Module } from "./module.js";
import type { ParameterStore } from "./store.js";

/**
 * A PyG layer, built as `name(engine, source, prefix, options)` from the entries under `prefix` ("conv1", or "").
 * On plain Weights it is fixed, in eval mode, and owns a copy. On a ParameterStore it follows the store.
 *
 * Options are PyG's constructor arguments in camelCase, with its defaults. What the entries' names and shapes show need
 * not be given, and must agree if it is. A missing entry, or one that the layer would not use, is BAD_ARGUMENT.
 * A layer outlives any scope, and `forward` leaves behind only its result. Graphs may have padding edges.
 */
export interface Layer<Args extends unknown[] = [x: Input, graph: Graph]> extends Usable {
  forward(...args: Args): Tensor<"float32">;
  dispose(): void;
}

/** What every layer takes, besides its own options. */
export interface LayerOptions {
  /**
   * On a store that was made `from` a checkpoint, a layer that would make new entries is BAD_ARGUMENT, unless this is
   * true. Entries that the checkpoint does have under the layer's prefix are used either way.
   */
  fresh?: boolean;
}

export type Source = Weights | ParameterStore;

/** Features [nodes, inputs], or for a bipartite graph a pair of Tensors: [source nodes, destination nodes]. */
export type Nodes = Input | readonly [Tensor, Tensor];

/** Which graph of a batch each node is in, and how many graphs there are. A host `batch` implies `size`. */
export type Batch = [batch?: Input, size?: number];

/** A layer as its own file builds it. Larger layers are made of these too. */
export interface Design<Args extends unknown[]> {
  /** It runs inside a scope. Its `length` is the most arguments that it takes. */
  forward(...args: Args): Floats;
  /** The widths of x and of the result, where the entries fix them. */
  inputs?: number;
  outputs?: number;
}

/** A layer's source, and the entries there that are the layer's: those under `prefix`, but not under its `inner` part. */
export function openSource(
  fail: Fail,
  engine: Engine,
  source: Source,
  prefix: string,
  inner?: string,
): [Build, () => void] {
  checkEngine(fail, engine);
  if (typeof prefix !== "string") unexpected(fail, "prefix", prefix, "a string");
  const [owned, live] = [[] as Floats[], liveEntriesOf(source)];
  const store = live && (source as ParameterStore);
  if (store && store.engine !== engine) fail("BAD_ARGUMENT", "the parameters belong to another engine");
  function own(tensor: Floats): Parameter {
    owned.push(engine.keep(tensor));
    return () => tensor;
  }
  const entries: Entries = live ?? fixedEntries(engine, fail, source as Weights, own);
  const start = prefix && `${prefix}.`;
  const isOwn = (name: string): boolean => !(inner && name.startsWith(`${start}${inner}.`));
  const unused = new Set(entries.names(start).filter(isOwn));
  const isNew = !!live && unused.size === 0;
  if (isNew && prefix.endsWith(".")) unexpected(fail, "prefix", prefix, "one with no dot at its end");
  const release = (): void => {
    for (const tensor of owned) tensor.dispose();
  };
  return [{ engine, fail, entries, store, live, start, unused, isNew, own }, release];
}

/** The first four arguments of every layer. */
type Made<Options> = [engine: Engine, source: Source, prefix: string, options: (Options & LayerOptions) | undefined];

/** Builds a layer. If the design has `attention`, so has the layer. `inner` is as for `openSource`. */
export function makeLayer<Options extends object, Args extends unknown[], Result = Layer<Args>>(
  name: string,
  design: (m: Module<Options>) => Design<Args> & { attention?(...args: Args): unknown },
  [engine, source, prefix, options]: Made<Options>,
  inner?: string,
): Result {
  const fail = failing(name);
  const [build, release] = reading(fail, () => openSource(fail, engine, source, prefix, inner));
  const make = (): ReturnType<typeof design> => {
    const made = reading(fail, () => design(new Module(build, "", options, true)));
    checkAllUsed(build);
    return made;
  };
  let made: ReturnType<typeof design> | undefined;
  try {
    engine.scope(() => {
      made = build.live
        ? build.live.building(
            reading(fail, () => options?.fresh === true),
            make,
          )
        : make();
    });
  } catch (error) {
    release();
    throw error;
  }

  function run(method: "forward" | "attention", args: Args): unknown {
    if (!made) return fail("DISPOSED", "the layer has been disposed");
    const { forward, attention } = made;
    checkNoMore(fail, method, args, forward.length);
    try {
      // A design may return its own input.
      return engine.scope(() => (method === "forward" ? another(forward(...args)) : attention?.(...args)));
    } catch (error) {
      if (error instanceof StrewError && !error.message.startsWith(`${name}: `)) {
        const message = `${name}: ${error.message}`;
        Object.assign(error, { message, stack: error.stack?.replace(error.message, () => message) });
      }
      throw error;
    }
  }
  function dispose(): void {
    made = undefined;
    release();
  }
  return {
    forward: (...args: Args) => run("forward", args),
    ...(made?.attention && { attention: (...args: Args) => run("attention", args) }),
    dispose,
    [DISPOSE]: dispose,
  } as Result;
}
