// Gradients of message passing. None makes an array with a row of features for each edge, unless `edge` is one.
import type {
  AggregateOptions,
  EdgeWinners,
  Graph,
  GraphInput,
  HeteroWinners,
  Input,
  Relation,
  Tensor,
} from "../../core/index.js";
import type { Floats } from "../../nn/check.js";
import { atTarget } from "../../nn/parts/edges.js";
import { countOf, type On, type Recorder, scaled } from "../rule.js";
import { beforeEpilogue, type Epilogue } from "./pointwise.js";

type Numbers = Tensor<"int32">;

/** One list of edges, with what it sends. */
interface Messages {
  graph: Graph;
  x: Input | undefined;
  edge: Input | undefined;
  /** Absent unless there are both. */
  combine: AggregateOptions["combine"];
}

function messagesOf(
  t: Recorder,
  graph: GraphInput,
  x: Input | null | undefined,
  edge: Input | null | undefined,
  { combine = "mul" }: AggregateOptions,
): Messages {
  return {
    graph: t.graph(graph),
    x: x ?? undefined,
    edge: edge ?? undefined,
    combine: x != null && edge != null ? combine : undefined,
  };
}

const rowWidth = ({ shape }: Tensor): number => countOf(shape.slice(1));

/** Rows as [rows, values of an edge, columns that each of those serves]. */
function byEdgeValue<T extends Tensor>(rows: T, edge: Tensor): T {
  const values = rowWidth(edge);
  return rows.reshape([rows.shape[0] as number, values, values ? rowWidth(rows) / values : 0]) as T;
}

/** A sum's gradient flows back along every edge. */
function throughSum({ engine }: Recorder, on: On, { graph, x, edge, combine }: Messages): void {
  const scales = combine === "mul" || combine === "div";
  on(x, [scales ? edge : undefined], (g, edge) => engine.aggregate(graph.reverse(), g, edge && { edge, combine }));
  on(edge, [scales ? x : undefined, combine === "div" ? edge : undefined], (whole, x, divisor) => {
    const g = byEdgeValue(whole, edge as Tensor);
    if (!x) return atTarget(engine, graph, combine === "sub" ? g.sum({ axis: 2 }).neg() : g.sum({ axis: 2 }));
    const products = engine.edgeApply(graph, byEdgeValue(x, edge as Tensor), g, {
      op: g.shape[2] === 1 ? "mul" : "dot",
    });
    return divisor ? scaled(engine, products.reshape(divisor.shape), divisor.pow(-2).neg()) : products;
  });
}

/** The gradient of a minimum or a maximum goes to the winning edge and its source. -1 is no winner. */
function throughWinners(
  t: Recorder,
  on: On,
  { graph, x, edge, combine }: Messages,
  winners: Pick<EdgeWinners<Tensor>, "arg" | "argNode">,
): void {
  const [{ engine }, arg, argNode] = [t, t.index(winners.arg), t.index(winners.argNode)];
  const scales = combine === "mul" || combine === "div";
  /** Where each winner's value lies in the flat edge values. It is negative where there is none. */
  const places = (like: Tensor): Numbers =>
    byEdgeValue(arg, like)
      .mul(rowWidth(like))
      .add(engine.arange(rowWidth(like)).reshape([rowWidth(like), 1]))
      .reshape(arg.shape);
  const winning = (values: Floats): Floats =>
    engine.gather(values.reshape([-1]), places(values), { bounds: "skip", fill: 1 });

  on(x, [scales ? edge : undefined], (g, edge) =>
    engine.argBackward(edge ? g[combine as "mul" | "div"](winning(edge)) : g, argNode, { size: graph.numSrc }),
  );
  on(edge, [scales ? x : undefined, combine === "div" ? edge : undefined], (g, x, divisor) => {
    const times = x ? g.mul(engine.gatherElements(x, argNode, { bounds: "skip" })) : g;
    const slopes = divisor ? times.div(winning(divisor).pow(2)).neg() : combine === "sub" ? times.neg() : times;
    return engine.scatter(slopes.reshape([-1]), places(edge as Tensor).reshape([-1]), {
      size: countOf((edge as Tensor).shape),
      bounds: "skip",
    });
  });
}

/** A mean is a sum over the number of edges, which these graphs have between them. */
function overDegrees(on: On, graphs: Graph[]): On {
  return on.through([], (g) => {
    const degrees = graphs.map((graph) => graph.inDegree()).reduce((sum, own) => sum.add(own));
    return g.div(
      degrees
        .maximum(1)
        .cast("float32")
        .reshape(g.shape.map((size, axis) => (axis ? 1 : size))),
    );
  });
}

export function aggregate(
  t: Recorder,
  graph: GraphInput,
  x: Input | undefined,
  options: AggregateOptions & Epilogue & { edge?: Input } = {},
): void {
  const [{ engine }, { reduce = "sum", edge, combine, nan }] = [t, options];
  const messages = messagesOf(t, graph, x, edge, options);
  const on = beforeEpilogue(t, options, (plain) => engine.aggregate(messages.graph, x ?? null, plain));
  if (reduce === "sum" || reduce === "mean") {
    throughSum(t, reduce === "mean" ? overDegrees(on, [messages.graph]) : on, messages);
    return;
  }
  const found = t.result as EdgeWinners<Tensor>;
  throughWinners(
    t,
    on,
    messages,
    found.arg ? found : engine.aggregateArg(messages.graph, x ?? null, { reduce, edge, combine, nan }),
  );
}

export function aggregateHetero(
  t: Recorder,
  relations: readonly Relation[],
  nodes: Record<string, Input> | undefined,
  options: AggregateOptions = {},
): void {
  const [{ engine }, { reduce = "sum", combine, nan }] = [t, options];
  const all = relations.map(({ graph, srcType, edge }) => messagesOf(t, graph, nodes?.[srcType], edge, options));
  const results = Object.entries(t.result as Record<string, Tensor | HeteroWinners<Tensor>>);
  const isSum = reduce === "sum" || reduce === "mean";
  const findWinners = (): Record<string, HeteroWinners<Tensor>> =>
    results.some(([, result]) => "values" in result)
      ? (t.result as Record<string, HeteroWinners<Tensor>>)
      : engine.aggregateHeteroArg(relations, nodes ?? null, { reduce: reduce as "min" | "max", combine, nan });
  const winners = isSum ? undefined : findWinners();
  // A type that no relation starts at takes no part.
  for (const x of Object.values(nodes ?? {})) t.ignore(x);

  for (const [type, result] of results) {
    const numbers = [...relations.keys()].filter((number) => relations[number]?.dstType === type);
    const from = t.from("values" in result ? result.values : result);
    const on =
      reduce === "mean"
        ? overDegrees(
            from,
            numbers.map((number) => (all[number] as Messages).graph),
          )
        : from;
    for (const number of numbers) {
      const [messages, found] = [all[number] as Messages, winners?.[type]];
      if (!found) {
        throughSum(t, on, messages);
        continue;
      }
      const own = (arg: Tensor): Tensor => engine.where(found.argRelation.eq(number), arg, -1);
      throughWinners(t, on, messages, { arg: own(found.arg), argNode: own(found.argNode) });
    }
  }
}
