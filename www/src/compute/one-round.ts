// One round on the whole graph, with the steps at one node spelled out.
import { attention, type Floats, gcn, max, mean, sum } from "./recipes";
import { randomFeatures, read, type Uploaded } from "./tensors";

const RULES = { sum, mean, max, gcn, attention };
const MAX_LISTED = 200;

export type Rule = keyof typeof RULES;

export interface OneRoundQuery {
  rule: Rule;
  seed: number;
  node: number;
}

export interface Message {
  from: number;
  gathered: number;
  weight: number | undefined;
  /** Behind a GCN's weight: the edge's own weight, and the sender's degree. */
  given: number | undefined;
  degree: number | undefined;
  /** Behind attention's. */
  score: number | undefined;
  value: number;
  wins: boolean;
}

export interface OneRound extends OneRoundQuery {
  features: Float32Array;
  out: Float32Array;
  /** The first of the messages to `node`, and always the winner. */
  messages: Message[];
  numMessages: number;
  /** What `node` divides by: its degree in a GCN, or the sum of exp(score) in attention. */
  total: number | undefined;
}

export async function oneRound(uploaded: Uploaded, query: OneRoundQuery): Promise<OneRound> {
  const { engine, graph } = uploaded;
  const features = randomFeatures(graph.numDst, query.seed);
  const reads = engine.scope(() => {
    const x = engine.tensor(features);
    const { out, weight, arg, looped, raw, score } = RULES[query.rule]({ ...uploaded, x });
    const { src, dst } = (looped ?? graph).edges();
    const { index, count } = engine.nonzero(dst.eq(query.node));
    // The listed edges, then the winner. -1 stands for no edge, and gathers nothing.
    const edges = engine.concat([index.slice({ end: MAX_LISTED }), arg?.gather([query.node]) ?? [-1]]);
    // `aggregate` never stores the messages. These ops make them, for the table.
    const from = src.gather(edges, { bounds: "skip" });
    const gathered = x.gather(from);
    const weights = weight?.gather(edges, { bounds: "skip" });
    const values = weights ? gathered.mul(weights) : gathered;
    const size = graph.numDst;
    const degrees = looped && engine.scatter(raw ?? engine.full([looped.numEdges], 1), dst, { size });
    const totals = degrees ?? (score && engine.scatter(score.exp(), dst, { size }));
    const listed = (perEdge?: Floats | null) => (perEdge ? read(perEdge.gather(edges, { bounds: "skip" })) : undefined);
    return [
      read(out),
      count.item(),
      read(edges),
      read(from),
      read(gathered),
      read(values),
      Promise.all([listed(weight), listed(raw), listed(score), degrees && read(degrees.gather(from))]),
      totals && read(totals.gather([query.node])),
    ] as const;
  });
  const [out, count, edges, from, gathered, values, [weights, given, scores, degrees], totals] =
    await Promise.all(reads);

  const messages = Array.from(edges, (edge, i) => ({
    from: from[i] as number,
    gathered: gathered[i] as number,
    weight: weights?.[i],
    given: given?.[i],
    degree: degrees?.[i],
    score: scores?.[i],
    value: values[i] as number,
    wins: edge === edges.at(-1),
  })).filter((_, i) => edges[i] !== -1 && edges.indexOf(edges[i] as number) === i);
  return { ...query, features, out, messages, numMessages: Number(count), total: totals?.[0] };
}
