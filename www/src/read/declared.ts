// Assembles a graph from formats that list their nodes apart from their edges.
import { quote } from "../format";
import { GraphBuilder, tidy } from "./builder";
import { Notes } from "./notes";
import { areNumbers, Weights } from "./numbers";
import { namedWeight, usage } from "./titles";
import { type Located, ReadError, type Reading } from "./types";

export interface DeclaredNode extends Located {
  id: string | undefined;
  name: string | undefined;
}

export interface DeclaredEdge extends Located {
  source: string | undefined;
  target: string | undefined;
  directed: boolean;
}

/** With no nodes declared, the edges' ends make them. `titles` name the edges' other attributes. */
export function assemble(
  nodes: DeclaredNode[],
  edges: DeclaredEdge[],
  how: string,
  titles: string[],
  valueAt: (edge: number, title: string) => string | undefined,
): Reading {
  const [builder, notes] = [new GraphBuilder(), new Notes()];
  for (const node of nodes) {
    if (node.id === undefined) throw new ReadError(node.line, "a node has no id.");
    const id = tidy(node.id);
    if (builder.find(id) !== undefined) throw new ReadError(node.line, `a second node has the id ${quote(id)}.`);
    builder.node(id, tidy(node.name ?? "") || id);
  }
  const end = (edge: DeclaredEdge, role: "source" | "target"): number => {
    const id = edge[role];
    if (!id) throw new ReadError(edge.line, `an edge has no ${role}.`);
    const node = nodes.length > 0 ? builder.find(tidy(id)) : builder.node(tidy(id));
    if (node === undefined) throw new ReadError(edge.line, `an edge's ${role}, ${quote(id)}, is not among the nodes.`);
    return node;
  };
  const column = (at: number): string[] => edges.map((_, e) => valueAt(e, titles[at] as string)?.trim() ?? "");
  const weight = namedWeight(titles, (at) => areNumbers(column(at)));
  const values = weight === undefined ? [] : column(weight);
  // Some exporters follow their locale, and write a decimal comma.
  const weights = new Weights(notes, values.some((value) => value.includes(",")) ? undefined : ".");
  for (const edge of edges) builder.edge(end(edge, "source"), end(edge, "target"));
  for (const [e, value] of values.entries()) weights.push(value, edges[e] as Located);
  const directed = edges.some((edge) => edge.directed);
  if (directed && !edges.every((edge) => edge.directed)) {
    notes.remarks.push("The file mixes directed and undirected edges; all were read as directed.");
  }
  const graph = builder.finish(directed, weights.finish());
  if (notes.doubts[0]) throw new ReadError(null, notes.doubts[0]);
  return { graph, how: how + usage(titles, weight), notes: notes.list() };
}
