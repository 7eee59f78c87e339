// Assembles a graph from formats that list their nodes apart from their edges.
import { quote } from "../format";
import { GraphBuilder, tidy } from "./builder";
import { Notes } from "./notes";
import { Weights } from "./numbers";
import { type Located, ReadError, type Reading } from "./types";

export interface DeclaredNode extends Located {
  id: string | undefined;
  name: string | undefined;
}

export interface DeclaredEdge extends Located {
  source: string | undefined;
  target: string | undefined;
  weight: string | undefined;
  directed: boolean;
}

/** With no nodes declared, the edges' ends make them. */
export function assemble(nodes: DeclaredNode[], edges: DeclaredEdge[], how: string): Reading {
  const [builder, notes] = [new GraphBuilder(), new Notes()];
  for (const node of nodes) {
    if (node.id === undefined) throw new ReadError(node.line, "a node has no id.");
    const id = tidy(node.id);
    if (builder.find(id) !== undefined) throw new ReadError(node.line, `a second node has the id ${quote(id)}.`);
    builder.node(id, tidy(node.name ?? "") || id);
  }
  const end = (edge: DeclaredEdge, role: "source" | "target"): number => {
    const id = edge[role];
    if (id === undefined) throw new ReadError(edge.line, `an edge has no ${role}.`);
    const node = nodes.length > 0 ? builder.find(tidy(id)) : builder.node(tidy(id));
    if (node === undefined) throw new ReadError(edge.line, `an edge's ${role}, ${quote(id)}, is not among the nodes.`);
    return node;
  };
  // Some exporters follow their locale, and write a decimal comma.
  const weights = new Weights(notes, edges.some((edge) => edge.weight?.includes(",")) ? undefined : ".");
  const weighted = edges.some((edge) => edge.weight !== undefined);
  for (const edge of edges) {
    builder.edge(end(edge, "source"), end(edge, "target"));
    if (weighted) weights.push(edge.weight?.trim() ?? "", edge);
  }
  const directed = edges.some((edge) => edge.directed);
  if (directed && !edges.every((edge) => edge.directed)) {
    notes.remarks.push("The file mixes directed and undirected edges; all were read as directed.");
  }
  const graph = builder.finish(directed, weights.finish());
  if (notes.doubts[0]) throw new ReadError(null, notes.doubts[0]);
  return { graph, how, notes: notes.list() };
}
