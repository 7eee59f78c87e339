import type { NamedGraph } from "../graph/types";

export type DecimalMark = "." | ",";

/** Column numbers, from 0. */
export interface Roles {
  source: number;
  target: number;
  weight: number | null;
}

/** What the user has settled about an edge list. The rest is worked out from the file. */
export interface Choices {
  roles?: Roles;
  header?: boolean;
  decimal?: DecimalMark;
}

/** How an edge list was understood, for the user to correct. */
export interface Columns {
  titles: string[];
  roles: Roles;
  header: boolean;
}

export interface Reading {
  graph: NamedGraph;
  /** The format, and the columns or fields that were used. */
  how: string;
  /** Everything that was skipped or assumed. */
  notes: string[];
  columns?: Columns;
}

/** Takes the share of the work that is done, from 0 to 1. */
export type Progress = (share: number) => void;

/** A fault in a file, in words for the person who chose it. */
export class ReadError extends Error {
  /** Present when another choice of columns might get past the fault. */
  columns?: Columns;

  constructor(line: number | null, cause: string) {
    super(line === null ? cause : `Line ${line}: ${cause}`);
  }
}
