// Assembles a graph from formats that list their nodes apart from their edges.
import { count, quote } from "../format";
import { GraphBuilder, tidy } from "./builder";
import { Notes } from "./notes";
import { ReadError, type Reading } from "./types";
import { checkWeight } from "./weights";

/** Finding a line can cost a second parse, so it is asked for only when a message needs it. */
interface Located {
  line(): number;
}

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

function addNodes(builder: GraphBuilder, nodes: DeclaredNode[]): void {
  for (const node of nodes) {
    if (node.id === undefined) throw new ReadError(node.line(), "a node has no id.");
    const id = tidy(node.id);
    if (builder.find(id) !== undefined) {
      throw new ReadError(node.line(), `a second node has the id ${quote(id)}.`);
    }
    builder.node(id, tidy(node.name ?? "") || id);
  }
}

function readWeights(edges: DeclaredEdge[], notes: Notes): Float32Array | null {
  if (edges.every((edge) => edge.weight === undefined)) return null;
  const bare = edges.filter((edge) => !edge.weight?.trim());
  if (bare[0]) {
    const which = `${count(bare.length, "edge")} with none (the first on line ${bare[0].line()})`;
    notes.remark(`Used weight 1 for ${which}.`);
  }
  return Float32Array.from(edges, (edge) => {
    const text = edge.weight?.trim() || "1";
    // Some exporters follow their locale, and write a decimal comma.
    return checkWeight(Number(text.replace(",", ".")), text, edge.line);
  });
}

/** With no nodes declared, the edges' ends make them. */
export function assemble(nodes: DeclaredNode[], edges: DeclaredEdge[], how: string): Reading {
  const [builder, notes] = [new GraphBuilder(), new Notes()];
  addNodes(builder, nodes);
  const end = (edge: DeclaredEdge, role: "source" | "target"): number => {
    const id = edge[role];
    if (id === undefined) throw new ReadError(edge.line(), `an edge has no ${role}.`);
    const node = nodes.length > 0 ? builder.find(tidy(id)) : builder.node(tidy(id));
    if (node === undefined) {
      throw new ReadError(edge.line(), `an edge's ${role}, ${quote(id)}, is not among the nodes.`);
    }
    return node;
  };
  for (const edge of edges) builder.edge(end(edge, "source"), end(edge, "target"));

  const directed = edges.some((edge) => edge.directed);
  if (directed && !edges.every((edge) => edge.directed)) {
    notes.remark("The file mixes directed and undirected edges; all were read as directed.");
  }
  const graph = builder.finish(directed, readWeights(edges, notes));
  return { graph, how, notes: notes.list() };
}
