// Gradients of the ops that give or use a value for each edge. Padding passes back 0, whatever its gradient holds.
import type { AttendOptions, Engine, Graph, GraphInput, Input } from "../../core/index.js";
import { insideOf } from "../../core/inside.js";
import type { Floats } from "../../nn/check.js";
import { atTarget } from "../../nn/parts/edges.js";
import { overOrZero, type Recorder, scaled } from "../rule.js";
import { beforeEpilogue } from "./pointwise.js";

/** For each node, the sum over the edges that reach it. */
const sumIn = (engine: Engine, graph: Graph, edge: Floats): Floats => engine.aggregate(graph, null, { edge });
const withLastAxis = (x: Floats): Floats => x.reshape([...x.shape, 1]);

export function edgeApply(t: Recorder, given: GraphInput, a: Input, b: Input, { op }: { op: string }): void {
  const [{ engine }, graph] = [t, t.graph(given)];
  if (op === "add" || op === "sub") {
    t.on(a, [], (g) => sumIn(engine, graph.reverse(), g));
    t.on(b, [], (g) => (op === "sub" ? sumIn(engine, graph, g).neg() : sumIn(engine, graph, g)));
    return;
  }
  const weighted = (over: Graph, x: Floats, g: Floats): Floats =>
    engine.aggregate(over, x, { edge: op === "dot" ? withLastAxis(g) : g });
  t.on(a, [b], (g, b) => weighted(graph.reverse(), op === "div" ? b.pow(-1) : b, g));
  t.on(b, [a, op === "div" ? b : undefined], (g, a, divisor) =>
    divisor ? scaled(engine, weighted(graph, a, g), divisor.pow(-2).neg()) : weighted(graph, a, g),
  );
}

export function edgeSoftmax(t: Recorder, given: GraphInput, scores: Floats): void {
  const [{ engine }, graph] = [t, t.graph(given)];
  t.on(scores, [t.y], (g, y) => scaled(engine, y, g.sub(atTarget(engine, graph, sumIn(engine, graph, y.mul(g))))));
}

/** A weight acts on its own result, and through its node's degree on every result that is divided by that. */
export function edgeNormalize(t: Recorder, given: GraphInput, weights: Floats, { by }: { by: string }): void {
  const [{ engine }, forward] = [t, t.graph(given)];
  t.on(weights, [weights, t.y], (g, w, y) => {
    const graph = by === "src" ? forward.reverse() : forward;
    const [inverse, effects] = [overOrZero(engine, 1, sumIn(engine, graph, w)), g.mul(y)];
    if (by !== "symmetric")
      return scaled(
        engine,
        atTarget(engine, graph, inverse),
        g.sub(atTarget(engine, graph, sumIn(engine, graph, effects))),
      );
    const [root, both] = [inverse.sqrt(), sumIn(engine, graph, effects).add(sumIn(engine, graph.reverse(), effects))];
    return scaled(engine, engine.edgeApply(graph, root, root, { op: "mul" }), g).sub(
      atTarget(engine, graph, both.mul(inverse).mul(0.5)),
    );
  });
}

/**
 * The forward pass keeps no weights, so they are worked out again, one value for each edge and head. With no `edge`
 * scores the edges' order is free, and in sorted order most passes over those values read memory straight through.
 */
export function attend(t: Recorder, given: GraphInput, x: Input, options: AttendOptions): void {
  const [{ engine }, own, { source, target, edge, negativeSlope: slope = 1 }] = [t, t.graph(given), options];
  const graph = edge ? own : t.graph(insideOf(engine).call("sortedEdges", own) as Graph);
  const summed = beforeEpilogue(t, options, (plain) => engine.attend(own, x, plain));
  const weighed = summed.through([source, target, edge], (g, source, target, edge) => {
    const zeros = (rows: number): Floats => engine.full([rows, ...g.shape.slice(1, -1)], 0);
    const ends = engine.edgeApply(graph, source ?? zeros(graph.numSrc), target ?? zeros(graph.numDst), { op: "add" });
    const sums = edge ? ends.add(edge) : ends;
    const slopes = engine.where(sums.gt(0), 1, slope);
    // A sum of -Infinity stays so, whatever the slope.
    const scores = slope > 0 ? sums.mul(slopes) : engine.where(sums.eq(-Infinity), sums, sums.mul(slopes));
    return { g, slopes, alpha: engine.edgeSoftmax(graph, scores) };
  });
  weighed(x, [], ({ g, alpha }) => engine.aggregate(graph.reverse(), g, { edge: withLastAxis(alpha) }));

  const scored = weighed.through([x], ({ g, slopes, alpha }, x) => {
    const pulls = engine.edgeApply(graph, x, g, { op: "dot" });
    const gaps = engine.scope(() =>
      pulls.sub(
        atTarget(
          engine,
          graph,
          engine.scope(() => sumIn(engine, graph, pulls.mul(alpha))),
        ),
      ),
    );
    pulls.dispose();
    return gaps.mul(alpha).mul(slopes);
  });
  scored(source, [], (g) => sumIn(engine, graph.reverse(), g));
  scored(target, [], (g) => sumIn(engine, graph, g));
  scored(edge, [], (g) => g);
}
