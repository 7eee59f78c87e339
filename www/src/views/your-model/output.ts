// One output of a model as a table, with a row for each node if it has that many.
import { extent, maxIndex, range } from "d3-array";
import { schemeTableau10 } from "d3-scale-chromatic";
import type { NDArray } from "strew";
import { type Column, downloadCsv, downloadTable } from "../../download";
import { ramp } from "../../draw/palette";
import type { NodeLook } from "../../draw/scene";
import { number } from "../../format";
import { arcsOf } from "../../graph/arcs";
import type { NamedGraph } from "../../graph/types";

/** In place of a column: whichever is the largest in each row, as for a classifier's scores. */
export const LARGEST = -1;

export class Output {
  readonly rows: number;
  readonly width: number;
  readonly perNode: boolean;

  constructor(
    readonly name: string,
    readonly array: NDArray,
    private readonly graph: NamedGraph,
  ) {
    // A batch of one graph may have an axis of its own.
    const [first = 1, second] = array.shape;
    this.rows = first === 1 && second === graph.numNodes && array.shape.length > 2 ? second : first;
    this.width = array.data.length / (this.rows || 1);
    this.perNode = this.rows === graph.numNodes;
  }

  row(row: number, most = this.width): number[] {
    return range(Math.min(most, this.width)).map((column) => this.at(row, column));
  }

  /** How each node is drawn, and the values that the ends of the ramp stand for. */
  colouring(column: number): { look(node: number): NodeLook; ends?: number[] } {
    if (column === LARGEST) {
      return {
        look: (node) => {
          const largest = maxIndex(this.row(node));
          return largest < 0
            ? { fill: "#888", text: "NaN" }
            : { fill: schemeTableau10[largest % 10] as string, text: String(largest) };
        },
      };
    }
    const values = this.column(column);
    const [low = 0, high = 0] = extent(values.filter(Number.isFinite));
    const look = (node: number): NodeLook => {
      const value = values[node] as number;
      return {
        fill: Number.isNaN(value) ? "#888" : ramp((value - low) / (high - low)),
        text: number(Number(value.toPrecision(2))),
      };
    };
    return { look, ends: [low, high] };
  }

  download(): void {
    const { graph, name, rows, width } = this;
    const fileName = `strew-${name.replace(/[^\w-]+/g, "_")}.csv`;
    // Integers keep every digit.
    const cells = (column: number) =>
      this.array.dtype.includes("float")
        ? this.column(column)
        : range(rows).map((row) => BigInt(this.array.data[row * width + column] ?? 0));
    const columns = range(width).map((column): Column => [width === 1 ? name : `${name}_${column}`, cells(column)]);
    const { src, dst } = arcsOf(graph);
    const ends = (nodes: Int32Array): string[] =>
      Array.from(nodes, (node) => (graph.ids ?? graph.names)[node] as string);
    if (this.perNode) downloadCsv(fileName, graph, columns);
    else if (rows === src.length) downloadTable(fileName, [["source", ends(src)], ["target", ends(dst)], ...columns]);
    else downloadTable(fileName, [["row", range(rows).map(BigInt)], ...columns]);
  }

  private at(row: number, column: number): number {
    return Number(this.array.data[row * this.width + column]);
  }

  private column(column: number): Float64Array {
    return new Float64Array(this.rows).map((_, row) => this.at(row, column));
  }
}
