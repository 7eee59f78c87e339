// Painting labels on nodes. Paint maps a node to its label, from 1.
import { LABELS } from "../compute/processes";
import { labelColour } from "../draw/palette";
import { type Option, Swatch } from "./controls";

export const BRUSHES = LABELS.map(
  (name, i): Option<number> => [i + 1, [<Swatch key={name} colour={labelColour(i)} />, name]],
);

/** A second stroke of the same brush takes the paint off. */
export function toggledPaint(paint: Map<number, number>, node: number, brush: number): Map<number, number> {
  const next = new Map(paint);
  if (next.get(node) === brush) next.delete(node);
  else next.set(node, brush);
  return next;
}
