// Finds the sums that torch's older exporter writes as a scatter that replaces.
//
// It writes `a.index_add`, `a.index_put(accumulate=True)` and, before opset 16, `a.scatter_add` as
// `a + scatter(zeros, index, updates)`. That loses all but one update to each place, and so most of a graph's messages.
import { OPS } from "./ops/index.js";
import type { Body, Node } from "./ops/op.js";

/**
 * Gives each scatter of that form its `a` as a fourth input, which no file can, and moves it to just before its `Add`.
 * ops/indexing.ts acts on that input.
 */
export function withSumsMarked(body: Body): Body {
  const [makers, uses, ordered] = [new Map<string, Node>(), new Map<string, number>(), new Set<Node>()];
  for (const name of [...body.nodes.flatMap(({ reads }) => reads), ...body.outputs])
    uses.set(name, (uses.get(name) ?? 0) + 1);
  /** The first input of the node that makes `name`, if that is an `op`. */
  function through(op: string, name = ""): string | undefined {
    const maker = makers.get(name);
    return maker?.op === OPS[op] ? (maker?.inputs[0] ?? "") : undefined;
  }
  const isStored = (name: string): boolean =>
    body.constants.has(through("Identity", name) ?? name) || through("Constant", name) !== undefined;

  function mayBeSum({ op, inputs: [base = ""], attributes }: Node, addend: string): boolean {
    const isLikeAddend = through("Shape", through("ConstantOfShape", base)) === addend;
    return attributes.reduction === "none" && (isLikeAddend || (op === OPS.ScatterElements && isStored(base)));
  }

  for (const node of body.nodes) {
    const [addend = "", scattered = ""] = node.inputs;
    const scatter = node.op === OPS.Add && uses.get(scattered) === 1 && makers.get(scattered);
    if (scatter && mayBeSum(scatter, addend)) {
      ordered.delete(scatter);
      ordered.add({ ...scatter, inputs: [...scatter.inputs, addend], reads: [...scatter.reads, addend] });
    }
    ordered.add(node);
    for (const name of node.outputs) makers.set(name, node);
  }
  return { ...body, nodes: [...ordered] };
}
