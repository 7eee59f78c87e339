// One round on the whole graph, with the steps at one node spelled out.
import { attention, gcn, max, mean, sum } from "./recipes";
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
  value: number;
  wins: boolean;
}

export interface OneRound extends OneRoundQuery {
  features: Float32Array;
  out: Float32Array;
  /** The first of the messages to `node`, and always the winner. */
  messages: Message[];
  numMessages: number;
}

export async function oneRound(uploaded: Uploaded, query: OneRoundQuery): Promise<OneRound> {
  const { engine, graph } = uploaded;
  const features = randomFeatures(graph.numDst, query.seed);
  const reads = engine.scope(() => {
    const x = engine.tensor(features);
    const { out, weight, arg, looped } = RULES[query.rule]({ ...uploaded, x });
    const { src, dst } = (looped ?? graph).edges();
    // `aggregate` never stores the messages. These two ops make them, for the table.
    const gathered = engine.gather(x, src);
    const values = weight ? engine.elementwise(gathered, weight, { op: "mul" }) : gathered;
    const optional = [weight && read(weight), arg && read(arg)] as const;
    return [read(out), read(src), read(dst), read(gathered), read(values), ...optional] as const;
  });
  const [out, src, dst, gathered, values, weights, winners] = await Promise.all(reads);

  const winner = winners?.[query.node];
  const incoming: number[] = [];
  for (let e = dst.indexOf(query.node); e >= 0; e = dst.indexOf(query.node, e + 1)) incoming.push(e);
  const messages = incoming
    .filter((e, i) => i < MAX_LISTED || e === winner)
    .map((e) => ({
      from: src[e] as number,
      gathered: gathered[e] as number,
      weight: weights?.[e],
      value: values[e] as number,
      wins: e === winner,
    }));
  return { ...query, features, out, messages, numMessages: incoming.length };
}
