/** The built-in graphs. `builtin.ts` has their data. */
export const CATALOGUE = {
  florence: {
    title: "Florentine marriages",
    credit: "Breiger and Pattison (1986), from graphology-generators.",
  },
  karate: {
    title: "Karate club",
    credit: "Friendships: Zachary (1977), from graphology-generators.",
  },
  miserables: {
    title: "Les Misérables",
    credit: "Shared chapters: Knuth (1993), from vega-datasets.",
  },
  flights: {
    title: "US flights, 2008",
    credit: "U.S. Bureau of Transportation Statistics, from vega-datasets.",
  },
} as const;

export type BuiltIn = keyof typeof CATALOGUE;

export const FIRST_GRAPH: BuiltIn = "florence";
