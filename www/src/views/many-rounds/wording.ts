import type { Process } from "../../compute/processes";

interface Wording {
  title: string;
  about: string;
  /** What the plot shows. */
  measure: string;
  /** The column for a node's value. */
  value: string;
}

export const PROCESSES: Record<Process, Wording> = {
  spread: {
    title: "Spread labels",
    about:
      "Painted nodes hold their labels. Every other node averages itself with its neighbours, and takes the colour of the strongest label.",
    measure: "Nodes that a label has reached",
    value: "strength",
  },
  pagerank: {
    title: "PageRank",
    about:
      "Each node shares 85% of its rank among the nodes it points to, and the rest goes to all alike. Rank collects where paths lead. The CSV file has the ranks at which it settles.",
    measure: "Rank that moved in the round",
    value: "rank",
  },
  blur: {
    title: "Over-smoothing",
    about:
      "Every node averages itself with its neighbours, again and again, until connected nodes look the same. This is why most graph networks are shallow.",
    measure: "Standard deviation of the features",
    value: "feature",
  },
};
