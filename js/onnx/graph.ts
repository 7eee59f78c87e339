// Reads a model's nodes and ports, and checks all that can be checked without inputs.
import { StrewError } from "../core/index.js";
import { badFile, refuse } from "../nn/files/errors.js";
import { show } from "../shared/show.js";
import { counter, LIMITS } from "./limits.js";
import type { Message } from "./message.js";
import { OPS } from "./ops/index.js";
import type { AttributeType, Body, Node, Op } from "./ops/op.js";
import { withSumsMarked } from "./sums.js";
import type { Kind, Value } from "./value.js";
import { kindOf } from "./weights.js";

const OPSETS = [13, 24] as const;

export interface Declared {
  name: string;
  dtype: Kind;
  /** Undefined if the file does not say. */
  shape: (number | string)[] | undefined;
}

export interface Model extends Body {
  ports: { inputs: Declared[]; outputs: Declared[] };
}

/** Runs `work`, whose errors then start with `label`. What is not strew's own error comes of a node that makes no sense. */
export function blaming<T>(label: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Error)) throw error;
    return refuse(error instanceof StrewError ? error.code : "BAD_FILE", `${label}: ${error.message}`);
  }
}

/** The older exporter puts the module's path in a node's name, and the present one beside it. */
function labelOf(node: Message, place: number): string {
  const scopes = node
    .entries(9)
    .get("pkg.torch.onnx.name_scopes")
    ?.match(/'[^']*'/g);
  const module = scopes?.at(-2)?.slice(1, -1);
  return `node ${node.text(3) ? show(node.text(3)) : place} (${node.text(4).slice(0, 80)}${module ? `, in ${show(module)}` : ""})`;
}

function opOf(node: Message): [name: string, op: Op | undefined] {
  const [domain, type] = [node.text(7), node.text(4)];
  const isStandard = domain === "" || domain === "ai.onnx";
  return [isStandard ? type : `${domain}.${type}`, isStandard && Object.hasOwn(OPS, type) ? OPS[type] : undefined];
}

function portOf(port: Message): Declared {
  const name = port.text(1);
  return blaming(`the port ${show(name)}`, () => {
    const type = port.message(2)?.message(1) ?? badFile("it is not a tensor");
    const size = (dim: Message): number | string =>
      dim.has(1) && dim.integer(1) >= 0 ? dim.integer(1) : dim.text(2) || "?";
    return { name, dtype: kindOf(type.integer(1)), shape: type.message(2)?.messages(1).map(size) };
  });
}

/** Refuses a model with ops that strew lacks, and names them all. */
function checkOps(graph: Message): void {
  const [lacking, count] = [new Set<string>(), counter(LIMITS.nodes, "nodes")];
  function visit(graph: Message, depth: number): void {
    counter(LIMITS.nesting, "graphs inside each other")(depth);
    count(graph.chunks(1).length);
    for (const node of graph.messages(1)) {
      const [name, op] = opOf(node);
      if (!op) lacking.add(name.slice(0, 80));
      for (const inner of node.messages(5).flatMap((attribute) => attribute.messages(6))) visit(inner, depth + 1);
    }
  }
  visit(graph, 0);
  if (lacking.size) badFile(`the model has ops that strew lacks: ${[...lacking].sort().join(", ")}`);
}

class Reader {
  /** Nodes that do the same to their inputs have the same number. */
  readonly #signatures = new Map<string, number>();
  #nodes = 0;

  constructor(readonly weight: (array: Message) => Value) {}

  /** `isOuter` tells the names that the graphs around this one have defined so far. */
  body(graph: Message, given: string[], isOuter: (name: string) => boolean): Body {
    if (graph.has(15)) badFile("the model has sparse weights, which strew does not read");
    const weightOf = (array: Message) =>
      [array.text(8), blaming(`the weight ${show(array.text(8))}`, () => this.weight(array))] as const;
    const [constants, listed] = [new Map(graph.messages(5).map(weightOf)), graph.messages(1)];
    const [defined, captured] = [new Set([...constants.keys(), ...given]), new Set<string>()];
    const isDefined = (name: string): boolean => defined.has(name) || (isOuter(name) && !!captured.add(name));
    function need(name: string): void {
      if (isDefined(name)) return;
      const isLater = listed.some((node) => node.texts(2).includes(name));
      badFile(
        `${show(name)} is ${isLater ? "made only later: the nodes are in a cycle, or out of order" : "missing: nothing makes it"}`,
      );
    }
    const nodes = listed.map((given, place) => {
      const label = labelOf(given, place);
      return blaming(label, () => {
        const node = this.#node(given, label, isDefined);
        node.inputs.filter(Boolean).forEach(need);
        for (const name of node.outputs.filter(Boolean)) {
          if (defined.has(name)) badFile(`${show(name)} is made twice`);
          defined.add(name);
        }
        return node;
      });
    });
    const outputs = graph.messages(12).map((port) => port.text(1));
    blaming("an output", () => outputs.forEach(need));
    return withSumsMarked({ nodes, constants, outputs, captured: [...captured] });
  }

  #node(node: Message, label: string, isDefined: (name: string) => boolean): Node {
    const [[type, op], inputs, outputs] = [opOf(node) as [string, Op], node.texts(1), node.texts(2)];
    const [least, most] = op.inputs;
    const needed = inputs.slice(0, most === Infinity ? undefined : least);
    if (inputs.length < least || inputs.length > most || needed.includes(""))
      badFile(`its inputs are ${show(inputs)}, but it takes ${least} to ${most}`);
    if (outputs.length < 1 || outputs.length > op.outputs) badFile(`it has ${outputs.length} outputs`);

    const [given, attributes] = [
      new Map(node.messages(5).map((field) => [field.text(1), field])),
      {} as Node["attributes"],
    ];
    const [reads, signature] = [inputs.filter(Boolean), [type, outputs.length] as unknown[]];
    for (const name of given.keys()) {
      if (!Object.hasOwn(op.attributes, name)) badFile(`strew does not honour its attribute ${show(name)}`);
    }
    for (const [name, { type, fallback, isOptional, allowed }] of Object.entries(op.attributes)) {
      const field = given.get(name);
      const value = field ? this.#attribute(field, type, isDefined) : fallback;
      if (value === undefined && !isOptional) badFile(`its attribute ${name} is missing`);
      if (field && allowed && ![value].flat().every((item) => allowed.includes(item)))
        badFile(`its attribute ${name} is ${show(value)}, but strew honours only ${show(allowed)}`);
      attributes[name] = value;
      if (type === "graph") reads.push(...(value as Body).captured);
      signature.push(field && (type === "graph" || type === "tensor") ? this.#signatures.size : String(value));
    }
    op.check?.(attributes);
    const key = signature.join("|");
    this.#signatures.set(key, this.#signatures.get(key) ?? this.#signatures.size);
    return {
      id: this.#nodes++,
      label,
      op,
      inputs,
      outputs,
      reads,
      attributes,
      signature: this.#signatures.get(key) as number,
    };
  }

  #attribute(field: Message, type: AttributeType, isDefined: (name: string) => boolean): unknown {
    const readers: Record<AttributeType, [number, () => unknown]> = {
      float: [1, () => field.floats(2).at(-1) ?? 0],
      int: [2, () => field.integer(3)],
      bigint: [2, () => field.integers(3).at(-1) ?? 0n],
      text: [3, () => field.text(4)],
      tensor: [4, () => this.weight(field.message(5) ?? badFile("its tensor is missing"))],
      graph: [5, () => this.body(field.message(6) ?? badFile("its graph is missing"), [], isDefined)],
      floats: [6, () => field.floats(7)],
      ints: [7, () => field.integers(8).map(Number)],
      bigints: [7, () => field.integers(8)],
      texts: [8, () => field.texts(9)],
    };
    const [number, read] = readers[type];
    return field.integer(20) === number
      ? read()
      : badFile(`its attribute ${field.text(1)} is not of the type ${type.replace("big", "")}`);
  }
}

export function readModel(file: Message, weight: (array: Message) => Value): Model {
  const graph = file.message(7) ?? badFile("the file has no graph");
  const version =
    file
      .messages(8)
      .find((set) => ["", "ai.onnx"].includes(set.text(1)))
      ?.integer(2) ?? 0;
  if (version < OPSETS[0] || version > OPSETS[1])
    badFile(`the model has opset ${version}, but strew runs ${OPSETS.join(" to ")}; export it with opset_version=18`);
  checkOps(graph);
  // Older files list their weights among the inputs too.
  const weights = new Set(graph.messages(5).map((array) => array.text(8)));
  const inputs = graph
    .messages(11)
    .filter((port) => !weights.has(port.text(1)))
    .map(portOf);
  const body = new Reader(weight).body(
    graph,
    inputs.map(({ name }) => name),
    () => false,
  );
  return { ...body, ports: { inputs, outputs: graph.messages(12).map(portOf) } };
}
