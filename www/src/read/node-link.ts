// Node-link JSON, as d3 and NetworkX write it.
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
  return new Map(entries.filter(([, v]) => v !== null).map(([key, v]) => [key.toLowerCase(), v]));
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
  const key = firstKey(nodes, ["id", "key", "name", "label"]);
  if (!ends.every(isWhole)) return key;
  const ids = nodes.map((node) => textOf(node, key));
  if (key === "name" || key === "label") return ids.every(isWhole) && ends.every(known(ids)) ? key : undefined;
  return ids.some(isWhole) ? key : undefined;
}

function known<T>(values: T[]): (value: T) => boolean {
  const set = new Set(values);
  return (value) => set.has(value);
}

export function readNodeLink(text: string): Reading {
  const root = parseJson(text);
  const top = fieldsOf(root);
  const listKey = firstKey([top], ["links", "edges"]);
  const linkList = listKey ? top.get(listKey) : root;
  const nodeList = top.get("nodes") ?? [];
  if (!Array.isArray(linkList) || !Array.isArray(nodeList)) {
    throw new ReadError(1, "node-link JSON needs a list of “nodes” and one of “links” or “edges”.");
  }
  const nodes = nodeList.map((node) => fieldsOf(isObject(node) ? node : { id: node }));
  const links = linkList.map((link) =>
    fieldsOf(Array.isArray(link) ? { source: link[0], target: link[1], weight: link[2] } : link),
  );

  const source = firstKey(links, ["source", "from", "src", "origin"]);
  const target = firstKey(links, ["target", "to", "dst", "destination"]);
  const weight = firstKey(links, ["weight", "value", "count"]);
  const directed = (top.get("directed") ?? fieldsOf(top.get("graph")).get("directed")) === true;
  const edges = links.map((link, i) => ({
    source: textOf(link, source),
    target: textOf(link, target),
    weight: textOf(link, weight),
    directed,
    line: () => lineOfPath(text, listKey ? [listKey, i] : [i]),
  }));

  const id = idKey(
    nodes,
    edges.flatMap((edge) => [edge.source, edge.target]),
  );
  const name = firstKey(nodes, ["name", "label", "id"]);
  const declared = nodes.map((node, i) => ({
    id: id ? textOf(node, id) : String(i),
    name: textOf(node, name),
    line: () => lineOfPath(text, ["nodes", i]),
  }));
  const how = `Node-link JSON: ${source} → ${target}${weight ? `, weights from ${weight}` : ""}.`;
  return assemble(declared, edges, how);
}
