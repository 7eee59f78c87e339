// What a file may ask for. docs/onnx.md lists these.
import { badFile } from "../nn/files/errors.js";

export const LIMITS = {
  /** Of the model's file, and of its weights together once they are float32. */
  bytes: 2 ** 30,
  /** The fields of all its protobuf messages, and the entries of their lists of integers. */
  fields: 2 ** 22,
  nodes: 100_000,
  /** Of `If` inside `If`. */
  nesting: 16,
  /** The elements of all the arrays that are worked out from constants alone. */
  expansion: 2 ** 27,
  /** Of a GRU or an LSTM. */
  steps: 2 ** 16,
};

/** Gives a function that adds to a count, and refuses the file once that is past `limit`. */
export function counter(limit: number, what: string): (more: number) => void {
  let count = 0;
  return (more) => {
    count += more;
    if (!(count <= limit)) badFile(`the model has over ${limit} ${what}, which is the limit`);
  };
}
