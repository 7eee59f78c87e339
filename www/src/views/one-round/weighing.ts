// Where the weights of GCN and of attention come from: a column for the table, and one weight worked out in words.
import type { Message, OneRound } from "../../compute/one-round";
import { clip, number } from "../../format";

export interface Weighing {
  columns: [title: string, valueIn: (message: Message) => number | undefined][];
  words: string;
}

function gcn({ node, total = 0 }: OneRound, first: Message, nameOf: (node: number) => string): Weighing {
  const weighted = first.given !== undefined;
  const degree = weighted ? "adds up the weights of a node's incoming edges" : "counts a node's incoming edges";
  const sum = `${number(first.given ?? 1)} ÷ √(${number(first.degree ?? 0)} × ${number(total)})`;
  return {
    columns: [
      ...(weighted ? [["Edge", ({ given }) => given] satisfies Weighing["columns"][0]] : []),
      ["Degree", (message) => message.degree],
    ],
    words: `A degree ${degree}, its loop included. That of ${nameOf(node)} is ${number(total)}, so the weight from ${nameOf(first.from)} is ${sum} = ${number(first.weight ?? 0)}.`,
  };
}

function attention(
  { features, node, total = 0 }: OneRound,
  first: Message,
  nameOf: (node: number) => string,
): Weighing {
  const own = number(features[node] as number);
  const sum = `exp(${number(first.score ?? 0)}) ÷ ${number(total)}`;
  return {
    columns: [["Score", ({ score }) => score]],
    words: `A score is (neighbour − ${own}) ÷ 2, or a fifth of that if it is negative. Here exp(score) adds up to ${number(total)}, so the weight from ${nameOf(first.from)} is ${sum} = ${number(first.weight ?? 0)}.`,
  };
}

export function weighingOf(round: OneRound, names: string[]): Weighing | undefined {
  const [first] = round.messages;
  if (!first || (round.rule !== "gcn" && round.rule !== "attention")) return undefined;
  return { gcn, attention }[round.rule](round, first, (node) => clip(names[node] ?? "", 30));
}
