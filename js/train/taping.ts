// The running of a function that is being differentiated. The tape itself, and every rule, are in Rust.
import { type Engine, StrewError, type Tensor } from "../core/index.js";
import { insideOf } from "../core/inside.js";
import { another, type Checker, type Fail, type Floats, floats, isTensor } from "../nn/check.js";
import { show } from "../shared/show.js";

/** What lasts until an engine's outermost gradient is done. */
interface Taping {
  /** What functions with a rule of their own have made, which their rules may use. */
  held: { dispose(): void }[];
  /** What such a rule has thrown. No exception may pass through Rust, so it waits here. */
  thrown?: [unknown];
}

const TAPINGS = new WeakMap<object, Taping>();

/** Undefined unless a gradient is being taken. */
export const tapingOf = (engine: Engine): Taping | undefined => TAPINGS.get(insideOf(engine));

function checkedResult(m: Checker, result: unknown): Floats {
  if (result instanceof Promise) {
    // Its tensors are about to go, so it will most likely reject, and the error below has said why.
    result.catch(() => {});
    m.fail("BAD_ARGUMENT", "the function returned a promise, but must be synchronous");
  }
  if (!isTensor(result)) return m.fail("BAD_ARGUMENT", `the function returned ${show(result)}, expected a Tensor`);
  const { shape } = floats(m, "the result", result);
  if (shape.some((size) => size !== 1))
    m.fail("SHAPE_MISMATCH", `the result has shape ${show(shape)}, expected one element`);
  // Unlike a reshape, this refuses another engine's tensor.
  return another(m.engine.broadcastTo(result as Floats, shape));
}

/** Rust's own errors do not know which call the user made. */
function renamed(fail: Fail, error: unknown): never {
  if (error instanceof StrewError) fail(error.code, error.message);
  throw error;
}

export interface Differentiated {
  value: Floats;
  /** For each source its gradient, unless the value does not depend on it. */
  grads: (Floats | undefined)[];
  /** The position of a source of which the function has used only an old version. */
  outdated: number | undefined;
}

/** Runs `f` on the tape, and then the backward pass by the `sources` that there are by then. Call it in a scope. */
export function differentiate(m: Checker, f: () => unknown, sources: () => Tensor[]): Differentiated {
  const [inside, outer] = [insideOf(m.engine), tapingOf(m.engine)];
  const [taping, start] = [outer ?? { held: [] }, inside.enter("grad", (core) => core.open_tape())];
  TAPINGS.set(inside, taping);
  try {
    const [value, by] = [checkedResult(m, f()), sources()];
    try {
      return inside.enter("grad", (core) => ({
        value,
        outdated: core.outdated(inside, value, by, start),
        grads: core.gradients(inside, value, by, start),
      }));
    } catch (error) {
      const { thrown } = taping;
      taping.thrown = undefined;
      if (thrown) throw thrown[0];
      return renamed(m.fail, error);
    }
  } finally {
    inside.leave((core) => core.close_tape());
    if (!outer) {
      TAPINGS.delete(inside);
      for (const handle of taping.held) handle.dispose();
    }
  }
}
