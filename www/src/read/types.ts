import type { NamedGraph } from "../graph/types";

export type DecimalMark = "." | ",";

/** " " stands for any run of spaces and tabs. */
export type Separator = "\t" | ";" | "," | "|" | " ";

/** How a table holds a graph. Columns count from 0. */
export interface Layout {
  separator: Separator;
  /** A row is an edge, a node with its neighbours from `target` on, or a row of a matrix. */
  shape: "edges" | "lists" | "matrix";
  header: boolean;
  source: number;
  target: number;
  weight: number | null;
  decimal: DecimalMark;
  directed: boolean;
  /** Whether sources and targets are two kinds of node, so that user 1 is not film 1. */
  twoSided: boolean;
  /** Whether a row such as `#a,b` is an edge, and not a comment. */
  hashNames: boolean;
  /** Whether rows that are no edge are skipped, and not refused. */
  skip: boolean;
  /** Whether columns are read as rows, if they could be. */
  turned?: boolean;
  /** A label of the Encoding Standard. It is never guessed. */
  encoding?: string;
}

/** What the user has settled. The rest is guessed. */
export type Choices = Partial<Layout>;

/** `refusal` says why this is no graph at all. */
export type Guess = Choices & { doubt?: string | false; refusal?: string };

/** The top of a table and how it was understood, for the user to confirm or correct. */
export interface Preview {
  layout: Layout;
  titles: string[];
  rows: { line: number; cells: string[]; role: "skipped" | "header" | "data" }[];
  /** With no doubts, the graph is shown without a question. */
  doubts: string[];
}

export interface Reading {
  graph: NamedGraph;
  /** The format, and the columns or fields that were used. */
  how: string;
  /** Everything that was skipped or assumed. */
  notes: string[];
  preview?: Preview;
}

/** Finding a line can cost a second parse, so it is looked at only when a message needs it. */
export type Located = { readonly line: number };

/** Takes the share of the work that is done, from 0 to 1. */
export type Progress = (share: number) => void;

/** A fault in a file, in words for the person who chose it. */
export class ReadError extends Error {
  /** Present when another layout might get past the fault. */
  preview?: Preview;
  /** Whether another encoding might. */
  garbled?: boolean;

  constructor(line: number | null, cause: string) {
    super(line === null ? cause : `Line ${line}: ${cause}`);
  }
}
