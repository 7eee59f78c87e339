// Graphs in JSON, as d3, NetworkX, Cytoscape, graphology and PyG write them.
import { range } from "d3-array";
import { checkNodeCount } from "./builder";
import { assemble } from "./declared";
import { lineOfPath, parseJson } from "./json";
import { ReadError, type Reading } from "./types";

type Fields = Map<string, unknown>;

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An object's fields by lower-case name, with those that some tools nest one level down. */
function fieldsOf(value: unknown): Fields {
  if (!isObject(value)) return new Map();
  const { data, attributes } = value as { data?: unknown; attributes?: unknown };
  const entries = [data, attributes, value].filter(isObject).flatMap(Object.entries);
  const filled = entries.filter(([, v]) => v !== null && v !== undefined);
  return new Map([...filled.map(([key, v]) => [key.toLowerCase(), v] as const), ...filled]);
}

function firstKey(items: Fields[], keys: string[]): string | undefined {
  return keys.find((key) => items.some((item) => item.has(key)));
}

function textOf(item: Fields, key: string | undefined): string | undefined {
  const value = key === undefined ? undefined : item.get(key);
  if (value === undefined || typeof value === "string") return value;
  // d3-force replaces a link's ends with the nodes themselves.
  if (isObject(value)) {
    const node = fieldsOf(value);
    return textOf(node, firstKey([node], ["id", "index", "name"]));
  }
  return JSON.stringify(value);
}

/** The field that links refer to nodes by, or undefined where they give positions in the list. */
function idKey(nodes: Fields[], ends: (string | undefined)[]): string | undefined {
  const isWhole = (text: string | undefined): boolean => /^\d+$/.test(text ?? "0");
  const ids = nodes.some((node) => node.has("attributes")) ? ["key", "id"] : ["id", "key"];
  const keys = [...ids, "name", "label"].filter((key) => firstKey(nodes, [key]));
  const idsBy = (key: string | undefined) => nodes.map((node) => textOf(node, key));
  const fitting = keys.find((key) => {
    const known = new Set(idsBy(key));
    return known.size === nodes.length && ends.every((end) => known.has(end));
  });
  const byPosition = ends.every(isWhole) && (/name|label/.test(keys[0] ?? "") || !idsBy(keys[0]).some(isWhole));
  return fitting ?? (byPosition ? undefined : keys[0]);
}

/** Whether a list is PyG's row of sources and row of targets, and not a list of edges. */
function isEdgeIndex(list: unknown[], key: string | undefined): list is [unknown[], unknown[]] {
  const width = Array.isArray(list[0]) ? list[0].length : 0;
  if (list.length === 2 && width === 3 && !key && list.flat().every(Number.isInteger)) {
    throw new ReadError(1, "these could be two edges or an edge_index. Put them under “edges” or “edge_index”.");
  }
  return list.length === 2 && (width > 3 || key?.includes("index") === true);
}

export function readJson(text: string): Reading {
  const root = parseJson(text);
  const outer = fieldsOf(root);
  const wrapper = ["elements", "graph"].filter((key) => isObject(outer.get(key)));
  const top = new Map([...wrapper.flatMap((key) => [...fieldsOf(outer.get(key))]), ...outer]);
  const key = firstKey([top], ["links", "edges", "edge_index", "edgeindex", "elements"]);
  const [list, listed = []] = [key ? top.get(key) : root, top.get("nodes")];
  if (!Array.isArray(list) || !Array.isArray(listed)) {
    throw new ReadError(1, "node-link JSON needs a list of “nodes” and one of “links” or “edges”.");
  }
  const lineOf = (name: string | undefined, i: number): number =>
    lineOfPath(text, name ? [...(outer.has(name) ? [] : wrapper), name, i] : [i]);

  let nodes = listed.map((node) => fieldsOf(isObject(node) ? node : { id: node }));
  let items: unknown[] = list;
  const indexed = isEdgeIndex(list, key);
  if (indexed) {
    const [sources, targets, weights] = [...list, [top.get("edge_weight")].flat(2)];
    items = range(Math.max(sources.length, targets.length)).map((e) => [sources[e], targets[e], weights[e]]);
    const numNodes = Number(top.get("num_nodes") ?? (top.get("x") as unknown[] | undefined)?.length ?? 0);
    checkNodeCount(numNodes, 1);
    if (nodes.length === 0) nodes = range(numNodes).map((id) => fieldsOf({ id }));
  } else if (list.length > 2 && list.every((row, i) => row?.length > 3 || (row?.length === list.length && !row[i]))) {
    throw new ReadError(1, "these lists look like the rows of a matrix. Save them as CSV.");
  }
  const named = ([source, target, rest]: unknown[]) => ({ source, target, [isObject(rest) ? "data" : "weight"]: rest });
  let links = items.map((link) => fieldsOf(Array.isArray(link) ? named(link) : link));
  const source = firstKey(links, ["source", "from", "src", "origin"]);
  const target = firstKey(links, ["target", "to", "dst", "destination"]);
  // Cytoscape may keep nodes and edges in one list.
  const isCytoscape = ["source", "id"].some((field) => list[0]?.data?.[field] !== undefined);
  const isEdge = (item: Fields): boolean => item.has("target") || !item.has("id");
  if (nodes.length === 0 && isCytoscape) [nodes, links] = [links.filter((item) => !isEdge(item)), links.filter(isEdge)];

  const keys = new Set<string>();
  for (const link of links) for (const each of link.keys()) keys.add(each.toLowerCase());
  const titles = [...keys].filter((each) => ![source, target, "data", "attributes", "undirected"].includes(each));
  const kind = fieldsOf(top.get("options")).get("type");
  const usually = indexed || isCytoscape || (key === "edges" && listed[0]?.key !== undefined);
  const directed = top.get("directed") ?? (kind ? kind !== "undirected" : usually);
  const edges = links.map((link, i) => ({
    source: textOf(link, source),
    target: textOf(link, target),
    directed: directed === true && link.get("undirected") !== true,
    get line() {
      return lineOf(key, indexed ? 0 : i + items.length - links.length);
    },
  }));
  const ends = edges.flatMap((edge) => [edge.source, edge.target]);
  const id = idKey(nodes, ends);
  const name = firstKey(nodes, ["name", "label", "id"]);
  const declared = nodes.map((node, i) => ({
    id: id ? textOf(node, id) : String(i),
    name: textOf(node, name),
    get line() {
      return lineOf("nodes", i);
    },
  }));
  const format = indexed ? "edge_index: first list → second" : `Node-link JSON: ${source} → ${target}`;
  return assemble(declared, edges, format, titles, (e, title) => textOf(links[e] as Fields, title));
}
