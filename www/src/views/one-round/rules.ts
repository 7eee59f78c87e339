// The words for each way of aggregating, and for the steps of a round.
import type { Rule } from "../../compute/one-round";

interface Wording {
  title: string;
  about: string;
  /** Completes "The messages are …". */
  reduced: string;
  operation: string;
}

export const RULES: Record<Rule, Wording> = {
  sum: {
    title: "Sum",
    about:
      "Add the messages up. A node with many neighbours gets a large number, so a sum can count. GIN works this way.",
    reduced: "added up",
    operation: "sum",
  },
  mean: {
    title: "Mean",
    about:
      "Average the messages. The result tells what the neighbours are like, not how many there are. GraphSAGE works this way.",
    reduced: "averaged",
    operation: "mean",
  },
  max: {
    title: "Max",
    about:
      "Keep the largest message. One edge wins, and strew says which: training needs that to send the gradient back.",
    reduced: "compared, and the largest wins",
    operation: "max",
  },
  gcn: {
    title: "GCN",
    about:
      "The node hears itself too, and each message is divided by √(sender's degree × receiver's degree), so hubs speak softly.",
    reduced: "added up",
    operation: "sum",
  },
  attention: {
    title: "Attention",
    about:
      "Each edge gets a score, here higher for a larger neighbour; a GAT learns its scores. Softmax turns them into weights that add up to 1.",
    reduced: "added up",
    operation: "sum",
  },
};

export const STEPS = ["gather", "message", "reduce"] as const;
export type Step = (typeof STEPS)[number];
