// Runs a model's nodes in order, as calls of the engine's ordinary ops.
import { another } from "../nn/check.js";
import { badFile } from "../nn/files/errors.js";
import { type Context, WAITING } from "./context.js";
import { blaming } from "./graph.js";
import type { Body, Node } from "./ops/op.js";
import { checkedShape, countOf, type Value } from "./value.js";

/** Undefined for a value that waits for a read. */
type Lookup = (name: string) => Value | undefined;

/** What one pass over a model may do. */
export interface Allowance {
  /** Is told the size of each array that is made of constants alone. */
  expand(elements: number): void;
  /** A node that it turns down is left out, with all that depends on it. */
  admits(node: Node, reads: Value[]): boolean;
}

/** The nodes that `wanted` depend on, each with the values that no later one reads. */
function schedule(body: Body, wanted: readonly string[]): [Node, string[]][] {
  const [needed, steps] = [new Set(wanted), [] as [Node, string[]][]];
  for (const node of [...body.nodes].reverse()) {
    if (!node.outputs.some((name) => needed.has(name) && !body.constants.has(name))) continue;
    steps.push([node, [...node.reads, ...node.outputs].filter((name) => name && !needed.has(name))]);
    for (const name of node.reads) needed.add(name);
  }
  return steps.reverse();
}

/**
 * Gives the `wanted` values, or undefined for each that waits for a read. Nodes that do not wait go on, so that one
 * attempt begins all the reads that it can.
 */
export function interpret(
  c: Context,
  body: Body,
  wanted: readonly string[],
  outer: Lookup,
  allowance: Allowance,
): (Value | undefined)[] {
  const made = new Map<string, Value | undefined>();
  const find: Lookup = (name) => body.constants.get(name) ?? (made.has(name) ? made.get(name) : outer(name));

  function branch(inner: Body): Value[] {
    const values = interpret(c, inner, inner.outputs, find, allowance);
    if (values.includes(undefined)) throw WAITING;
    return values as Value[];
  }

  function run(node: Node): Value[] {
    const { op, attributes, outputs, label, signature } = node;
    const [inputs, reads] = [node.inputs.map((name) => (name ? find(name) : undefined)), node.reads.map(find)];
    Object.assign(c, { label, turn: `${node.id}` });
    const make = (): Value[] => [op.run(c, inputs as never, attributes, { outputs: outputs.length, branch })].flat();
    // What a branch makes is remembered node by node.
    const values = op.branches
      ? make()
      : c.remember(signature, inputs, make, op.outputs === Infinity ? outputs.length : op.outputs);
    if (values.length < outputs.length) badFile(`it has ${outputs.length} outputs, but gives ${values.length}`);
    const isConstant = reads.every((value) => value?.isConstant);
    return values.slice(0, outputs.length).map((value) => {
      const count = countOf(checkedShape(value.shape));
      if (isConstant) allowance.expand(count);
      // Each value has a handle of its own, which goes after its last use.
      return { ...value, isConstant, tensor: value.tensor && another(value.tensor) };
    });
  }

  for (const [node, ended] of schedule(body, wanted)) {
    let values: Value[] = [];
    try {
      const reads = node.reads.map(find);
      if (!reads.includes(undefined) && allowance.admits(node, reads as Value[]))
        values = blaming(node.label, () => c.engine.scope(() => run(node)));
    } catch (error) {
      if (error !== WAITING) throw error;
    }
    for (const [at, name] of node.outputs.entries()) made.set(name, values[at]);
    for (const name of ended) made.get(name)?.tensor?.dispose();
  }
  return wanted.map(find);
}
