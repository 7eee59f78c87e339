import { count, quote } from "../format";
import type { NamedGraph } from "../graph/types";
import { ReadError } from "./types";

const MAX_NODES = 10_000_000;
const MAX_NAMES_COMPARED = 200_000;

export function checkNodeCount(n: number, line: number | null): void {
  if (n > MAX_NODES) throw new ReadError(line, `this page holds at most ${count(MAX_NODES, "node")}.`);
}

/** One spelling for text that looks the same. */
export function tidy(name: string): string {
  return name.trim().normalize("NFC");
}

/** Collects nodes and edges. Ids live in a Map, so no name is special. */
export class GraphBuilder {
  readonly names: string[] = [];
  private readonly byId = new Map<string, number>();
  private readonly src: number[] = [];
  private readonly dst: number[] = [];

  find(id: string): number | undefined {
    return this.byId.get(id);
  }

  /** The number of the node with this id, which is added if it is new. */
  node(id: string, name = id): number {
    let node = this.byId.get(id);
    if (node === undefined) {
      node = this.names.push(name) - 1;
      checkNodeCount(node + 1, null);
      this.byId.set(id, node);
    }
    return node;
  }

  edge(source: number, target: number): void {
    this.src.push(source);
    this.dst.push(target);
  }

  /** A note on the first two names that may be one node, typed two ways. */
  lookalikes(): string[] {
    const seen = new Map<string, string>();
    for (const name of this.names.slice(0, MAX_NAMES_COMPARED)) {
      const key = name.normalize("NFKC").toLowerCase().replace(/\.$/, "");
      const twin = seen.get(key) ?? name;
      if (twin !== name) return [`${quote(twin)} and ${quote(name)} look alike, but are two nodes.`];
      seen.set(key, name);
    }
    return [];
  }

  finish(directed: boolean, weights: Float32Array | null): NamedGraph {
    if (this.src.length === 0) throw new ReadError(null, "The file has no edges.");
    const { names } = this;
    const [src, dst] = [Int32Array.from(this.src), Int32Array.from(this.dst)];
    const ids = [...this.byId.keys()];
    return {
      names,
      ids: ids.some((id, node) => id !== names[node]) ? ids : undefined,
      numNodes: names.length,
      src,
      dst,
      weights,
      directed,
    };
  }
}
