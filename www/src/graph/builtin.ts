import { UndirectedGraph } from "graphology";
import florentineFamilies from "graphology-generators/social/florentine-families";
import karateClub from "graphology-generators/social/karate-club";
// The package's export map hides its data files.
import flightsUrl from "../../node_modules/vega-datasets/data/flights-airport.csv?url";
import miserablesUrl from "../../node_modules/vega-datasets/data/miserables.json?url";
import { fetchBytes } from "../fetch";
import { readGraph } from "../read";
import { GraphBuilder } from "../read/builder";
import type { Reading } from "../read/types";
import type { BuiltIn } from "./catalogue";

function fromGraphology(graph: UndirectedGraph, nameOf: (id: string) => string): Reading {
  const builder = new GraphBuilder();
  for (const id of graph.nodes()) builder.node(nameOf(id));
  for (const { source, target } of graph.edgeEntries())
    builder.edge(builder.node(nameOf(source)), builder.node(nameOf(target)));
  return { graph: builder.finish(false, null), how: "", notes: [] };
}

async function fromFile(url: string): Promise<Reading> {
  return { graph: readGraph(await fetchBytes(url)).graph, how: "", notes: [] };
}

export const BUILT_IN: Record<BuiltIn, () => Reading | Promise<Reading>> = {
  florence: () => fromGraphology(florentineFamilies(UndirectedGraph), (id) => id),
  // Zachary numbered the members from 1.
  karate: () => fromGraphology(karateClub(UndirectedGraph), (id) => String(Number(id) + 1)),
  miserables: () => fromFile(miserablesUrl),
  flights: () => fromFile(flightsUrl),
};

/** Whether each member of the karate club followed the instructor (0) or the officer (1). */
export function karateSides(): number[] {
  return karateClub(UndirectedGraph).mapNodes((_, { club }) => (club === "Mr. Hi" ? 0 : 1));
}
