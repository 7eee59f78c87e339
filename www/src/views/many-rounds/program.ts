import type { ManyRoundsQuery } from "../../compute/many-rounds";
import { BLUR_SEED, paintRows, WIDTH } from "../../compute/processes";
import { bodyOf, graphLines, indented, list, printing, program } from "../../compute/snippet";
import { randomFeatures } from "../../compute/tensors";
import type { Loaded } from "../../state/graph";

/** A program that runs `rounds` rounds from the page's own start. */
export function roundsProgram(
  { graph, weighted }: Loaded,
  { process, paint }: ManyRoundsQuery,
  rounds: number,
): string {
  const start = {
    spread: () => [
      `const painted = engine.index(${list(paint.keys())});`,
      `const labels = engine.tensor(${list(paintRows(paint).flat())}, { shape: [${paint.size}, ${WIDTH}] });`,
      "let x = labels.scatter(painted, { size: graph.numDst });",
    ],
    pagerank: () => ["let x = engine.full([graph.numDst], 1 / graph.numDst);"],
    blur: () => [`let x = engine.tensor(${list(randomFeatures(graph.numNodes, BLUR_SEED))});`],
  }[process]();
  const loop = [`for (let round = 0; round < ${rounds}; round++) {`, indented(`${bodyOf(process)}\nx = next;`), "}"];
  return program(
    [],
    [...graphLines(graph, process === "pagerank" ? weighted : undefined), ...start, ...loop, printing("x")],
  );
}
