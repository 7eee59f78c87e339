import { max } from "d3-array";
import type { Frame, ManyRounds } from "../../compute/many-rounds";
import { LABELS } from "../../compute/processes";
import { featureColour, labelTint, neutral, ramp } from "../../draw/palette";
import type { NodeLook } from "../../draw/scene";
import type { Part } from "../../graph/types";

type Look = (node: number) => NodeLook;

/** How each node is drawn in one frame of a run. */
export function lookOf(run: ManyRounds | undefined, frame: Frame | undefined, { slotOf }: Part, dark: boolean): Look {
  if (!run || !frame) return () => ({ fill: neutral(dark) });
  const valueAt = (node: number): number => frame.values[slotOf[node] as number] ?? 0;

  if (run.process === "blur") {
    return (node) => ({ fill: featureColour(valueAt(node)), text: valueAt(node).toFixed(1) });
  }
  if (run.process === "pagerank") {
    // One scale for all rounds, so that a change in size is a change in rank.
    const top = max(run.frames, ({ leaders }) => leaders?.[0]?.value) ?? 1;
    const largest = slotOf.length > 150 ? 3.5 : 1.2;
    return (node) => {
      const size = Math.sqrt(Math.max(0, valueAt(node) / top)) || 0;
      return { fill: ramp(size), scale: 0.5 + largest * size, text: `${(valueAt(node) * 100).toFixed(1)}%` };
    };
  }
  return (node) => {
    const label = (frame.labels?.[slotOf[node] as number] ?? 0) - 1;
    const fill = labelTint(label, 0.45 + 0.55 * Math.sqrt(valueAt(node)), dark);
    return { fill, text: LABELS[label], ring: run.paint.has(node) };
  };
}
