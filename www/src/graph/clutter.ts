import type { Part, Positions } from "./types";

/** Nearer than this, as a share of the picture's height, a node is in an edge's way. */
const CLEARANCE = 0.16;
const ASPECT = 1.5;

type Point = [x: number, y: number];

function side([ax, ay]: Point, [bx, by]: Point, [x, y]: Point): number {
  return (bx - ax) * (y - ay) - (by - ay) * (x - ax);
}

export function distanceToEdge([ax, ay]: Point, [bx, by]: Point, [x, y]: Point): number {
  const [dx, dy] = [bx - ax, by - ay];
  const t = Math.min(1, Math.max(0, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy) || 0));
  return Math.hypot(x - ax - t * dx, y - ay - t * dy);
}

/** How hard a small layout is to read: edges that cross, and nodes that lie close to an edge not their own. */
export function clutter({ nodes, src, dst }: Part, positions: Positions): number {
  const points = Array.from(
    nodes,
    (_, i): Point => [(positions[2 * i] as number) * ASPECT, positions[2 * i + 1] as number],
  );
  const edges = Array.from(src, (from, e) => [points[from], points[dst[e] as number]] as [Point, Point]);
  let total = 0;
  for (const [a, b] of edges) {
    for (const [c, d] of edges) {
      if (side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0) total += 0.1;
    }
    for (const point of points) {
      if (point !== a && point !== b) total += Math.max(0, 1 - distanceToEdge(a, b, point) / CLEARANCE) ** 2;
    }
  }
  return total;
}
