// How an ONNX op is described: the inputs and attributes that it takes, and what it does with them.
import type { Context } from "../context.js";
import type { Value } from "../value.js";

export type AttributeType =
  "float" | "int" | "bigint" | "text" | "tensor" | "graph" | "floats" | "ints" | "bigints" | "texts";

export interface Attribute<T> {
  type: AttributeType;
  fallback?: T;
  isOptional?: boolean;
  /** The values that strew honours. */
  allowed?: readonly unknown[];
}

/** A model's graph, or a branch of an `If`. */
export interface Body {
  nodes: Node[];
  constants: Map<string, Value>;
  outputs: string[];
  /** The names that it reads from the graphs around it. */
  captured: string[];
}

export interface Node {
  /** No other node of the model has it, in any branch. */
  id: number;
  /** How errors speak of it. */
  label: string;
  op: Op;
  /** An input or an output that is left out has the name "". */
  inputs: string[];
  outputs: string[];
  /** Its inputs, and what its branches capture. */
  reads: string[];
  attributes: Record<string, unknown>;
  /** Nodes that do the same to their inputs have the same. */
  signature: number;
}

export interface Place {
  /** How many outputs the node has. */
  outputs: number;
  branch(body: Body): Value[];
}

export interface Op {
  /** The least and the most. */
  inputs: readonly [number, number];
  /** The most. */
  outputs: number;
  attributes: Record<string, Attribute<unknown>>;
  run(c: Context, inputs: never, attributes: Record<string, unknown>, place: Place): Value | Value[];
  /** Refuses attributes that do not go together. */
  check?(attributes: Record<string, unknown>): void;
  branches?: boolean;
  /** Whether its work may be far more than its inputs and outputs have elements. */
  isCostly?: boolean;
}

/** The inputs of an op that needs `N`. */
type Inputs<N, Needed extends Value[] = []> = Needed["length"] extends N
  ? [...Needed, ...(Value | undefined)[]]
  : Inputs<N, [...Needed, Value]>;
type Read<A> = { [Name in keyof A]: A[Name] extends Attribute<infer T> ? T : never };

/** `inputs` is how many it takes, or the least and the most. */
export function op<const N extends number, A extends Record<string, Attribute<unknown>>>(
  inputs: N | readonly [N, number],
  attributes: A,
  run: (c: Context, inputs: Inputs<N>, attributes: Read<A>, place: Place) => Value | Value[],
  more?: Partial<Op>,
): Op {
  return { inputs: typeof inputs === "number" ? [inputs, inputs] : inputs, outputs: 1, attributes, run, ...more } as Op;
}

/** With no `fallback`, the attribute must be given. */
export const int = (fallback?: number, allowed?: number[]): Attribute<number> => ({ type: "int", fallback, allowed });
export const flag = (fallback = 0): Attribute<number> => int(fallback, [0, 1]);
export const float = (fallback: number): Attribute<number> => ({ type: "float", fallback });
/** The first choice is the default. */
export const choice = <T extends string>(...allowed: T[]): Attribute<T> => ({
  type: "text",
  fallback: allowed[0],
  allowed,
});

interface Types {
  float: number;
  int: number;
  bigint: bigint;
  text: string;
  tensor: Value;
  graph: Body;
  floats: number[];
  ints: number[];
  bigints: bigint[];
  texts: string[];
}

export const required = <T extends AttributeType>(type: T): Attribute<Types[T]> => ({ type });
export const optional = <T extends AttributeType>(type: T): Attribute<Types[T] | undefined> => ({
  type,
  isOptional: true,
});
