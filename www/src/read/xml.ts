// GraphML and GEXF. They share a skeleton of node and edge elements, and differ in where they keep
// names, weights and direction.
import { SaxesParser } from "saxes";
import { assemble, type DeclaredEdge, type DeclaredNode } from "./declared";
import { lineAt } from "./text";
import { type Progress, ReadError, type Reading } from "./types";

const CHUNK = 1 << 20;
const FORMATS = new Map([
  ["graphml", "GraphML"],
  ["gexf", "GEXF"],
]);

type Attributes = Record<string, string | undefined>;
type Column = { values: string[]; fallback?: string };

/** Takes a document's elements in order, and keeps its nodes and edges. */
class Collector {
  readonly nodes: DeclaredNode[] = [];
  readonly edges: DeclaredEdge[] = [];
  format: string | undefined;
  /** The edges' attributes, by title. */
  readonly columns = new Map<string, Column>();

  private readonly titles = new Map<string, string>();
  private readonly nameKeys = new Set<string | undefined>(["label", "name"]);
  private readonly open: { tag: string; attributes: Attributes }[] = [];
  private readonly openNodes: DeclaredNode[] = [];
  private readonly directed: boolean[] = [];
  private text = "";
  private declaring?: string;

  start(tag: string, attributes: Attributes, line: number): void {
    this.format ??= FORMATS.get(tag);
    if (!this.format) throw new ReadError(line, `<${tag}> starts neither GraphML nor GEXF.`);
    const { id, label, source, target, weight } = attributes;
    if (tag === "graph") {
      const kind = attributes.edgedefault ?? attributes.defaultedgetype;
      this.directed.push(kind ? kind === "directed" : this.format === "GraphML");
    } else if (tag === "key" || tag === "attribute") {
      this.declare(attributes);
    } else if (tag === "node") {
      const node = { id, name: label, line };
      this.nodes.push(node);
      this.openNodes.push(node);
    } else if (tag === "edge") {
      const own = attributes.directed ?? attributes.type;
      const directed = own ? /^(?:true|1|directed)$/.test(own) : this.directed.at(-1) === true;
      this.edges.push({ source, target, directed, line });
      if (weight) this.column("weight").values[this.edges.length - 1] = weight;
    } else if (tag === "attvalue") {
      this.assign(attributes.for ?? id, attributes.value);
    } else if (tag === "hyperedge") {
      throw new ReadError(line, "a hyperedge joins more than two nodes, which an edge cannot.");
    }
    this.open.push({ tag, attributes });
    this.text = "";
  }

  characters(text: string): void {
    this.text += text;
  }

  end(): void {
    const { tag, attributes } = this.open.pop() ?? {};
    const node = this.openNodes.at(-1);
    if (tag === "graph") this.directed.pop();
    else if (tag === "node") this.openNodes.pop();
    else if (tag === "data") this.assign(attributes?.key, this.text);
    else if (tag === "NodeLabel" && node) node.name ||= this.text;
    else if (tag === "default" && this.declaring) this.column(this.declaring).fallback = this.text;
  }

  private declare({ id = "", title, "attr.name": name = title, for: owner }: Attributes): void {
    this.declaring = /node|graph/.test(`${owner ?? this.open.at(-1)?.attributes.class}`) ? undefined : id;
    if (this.declaring && name) this.titles.set(id, name.toLowerCase());
    if (!title && /^(?:label|name)$/i.test(name ?? "")) this.nameKeys.add(id);
  }

  private column(key: string): Column {
    const title = this.titles.get(key) ?? key;
    if (!this.columns.has(title)) this.columns.set(title, { values: [] });
    return this.columns.get(title) as Column;
  }

  private assign(key = "", value = ""): void {
    const owner = this.open.findLast(({ tag }) => ["node", "edge", "graph"].includes(tag))?.tag;
    const node = this.openNodes.at(-1);
    if (owner === "edge" && value.trim()) this.column(key).values[this.edges.length - 1] ??= value;
    if (owner === "node" && node && this.nameKeys.has(key)) node.name ??= value;
  }
}

export function readXml(text: string, progress: Progress): Reading {
  const collector = new Collector();
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => {
    collector.start(name.replace(/^.*:/, ""), attributes, parser.line);
  });
  parser.on("closetag", () => collector.end());
  parser.on("text", (characters) => collector.characters(characters));
  parser.on("cdata", (characters) => collector.characters(characters));
  parser.on("error", ({ message }) => {
    // The parser notices a bare & only at the next semicolon, which may be far below.
    const bare = text
      .replace(/<!\[CDATA\[.*?\]\]>|<!--.*?-->/gs, (free) => free.replaceAll("&", " "))
      .search(/&(?!#?\w+;)/);
    if (bare >= 0 && lineAt(text, bare) <= parser.line) {
      throw new ReadError(lineAt(text, bare), "the XML is broken: a bare & must be written as &amp;.");
    }
    throw new ReadError(parser.line, `the XML is broken: ${message.replace(/^[\d:]+ /, "")}`);
  });
  // The text is decoded already, and a declaration below a blank line would be an error.
  const body = text.replace(/^(\s*)<\?xml .*?\?>/, "$1");
  for (let at = 0; at < body.length; at += CHUNK) {
    progress(at / body.length);
    parser.write(body.slice(at, at + CHUNK));
  }
  parser.close();

  const { nodes, edges, format, columns } = collector;
  const valueAt = (e: number, title: string) => columns.get(title)?.values[e] ?? columns.get(title)?.fallback;
  return assemble(nodes, edges, `${format}: source → target`, [...columns.keys()], valueAt);
}
