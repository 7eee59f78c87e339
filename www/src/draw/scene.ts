// Where things are on the screen.
import type { ZoomTransform } from "d3-zoom";
import { distanceToEdge } from "../graph/clutter";
import type { Part, Positions } from "../graph/types";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A rectangle, by its centre. */
export type Box = Point & Size;

export function overlap(a: Box, b: Box): boolean {
  return 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
}

export interface NodeLook {
  fill: string;
  /** A factor on the usual radius. */
  scale?: number;
  /** Shown inside the node, if there is room. */
  text?: string;
  ring?: boolean;
  faded?: boolean;
}

/** The direction of each arrow key. */
export const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

const MAX_STRETCH = 1.8;
/** How many pixels a click may miss a line by. */
const LINE_REACH = 10;

/** A layout, fitted to a box and then zoomed. */
export class Scene {
  readonly radius: number;
  private readonly origin: Point;
  private readonly span: Point;
  /** Layouts are wide, so in a tall box their axes swap. */
  private readonly turned: number;

  constructor(
    readonly part: Part,
    private readonly positions: Positions,
    readonly size: Size,
    readonly zoom: ZoomTransform,
  ) {
    const { width, height } = size;
    this.turned = Number(height > width);
    const fitted = Math.min(20, 0.14 * Math.sqrt((width * height) / part.nodes.length));
    this.radius = Math.min(22, Math.max(1.3, fitted * Math.sqrt(zoom.k)));
    const [w, h] = [width - 2 * (fitted + 14), height - 2 * (fitted + 22)];
    const [fitW, fitH] = [Math.min(w, h * MAX_STRETCH), Math.min(h, w * MAX_STRETCH)];
    this.origin = { x: zoom.applyX((width - fitW) / 2), y: zoom.applyY((height - fitH) / 2) };
    this.span = { x: fitW * zoom.k, y: fitH * zoom.k };
  }

  x(slot: number): number {
    return this.origin.x + this.span.x * (this.positions[2 * slot + this.turned] as number);
  }

  y(slot: number): number {
    return this.origin.y + this.span.y * (this.positions[2 * slot + 1 - this.turned] as number);
  }

  /** Where a node is, if it is drawn. */
  at(node: number): Point | undefined {
    const slot = this.part.slotOf[node] ?? -1;
    return slot < 0 ? undefined : { x: this.x(slot), y: this.y(slot) };
  }

  /** The node under or close to a point. */
  nodeNear(point: Point): number | undefined {
    const reach = Math.max(this.radius + 3, 12);
    return this.cheapest(point, (dx, dy) => (Math.hypot(dx, dy) <= reach ? Math.hypot(dx, dy) : undefined));
  }

  /** The edges that the line nearest to a point stands for, by their places in the file. It may be several, or none. */
  edgesNear(point: Point): number[] {
    const { src, dst, edges } = this.part;
    const end = (slot = 0): [number, number] => [this.x(slot), this.y(slot)];
    let [nearest, lowest] = [-1, LINE_REACH];
    for (let e = 0; e < src.length; e++) {
      const distance = distanceToEdge(end(src[e]), end(dst[e]), [point.x, point.y]);
      if (distance < lowest && src[e] !== dst[e]) [nearest, lowest] = [e, distance];
    }
    const [a, b] = [src[nearest], dst[nearest]];
    return [...edges.filter((_, e) => (src[e] === a && dst[e] === b) || (src[e] === b && dst[e] === a))];
  }

  /** The node that an arrow key leads to: near, and not far off the key's direction. */
  nodeToward(from: Point, direction: Point): number | undefined {
    return this.cheapest(from, (dx, dy) => {
      const ahead = dx * direction.x + dy * direction.y;
      return ahead > 0 ? ahead + 2 * Math.abs(dx * direction.y - dy * direction.x) : undefined;
    });
  }

  private cheapest(from: Point, costOf: (dx: number, dy: number) => number | undefined): number | undefined {
    let [best, lowest] = [-1, Number.POSITIVE_INFINITY];
    for (let slot = 0; slot < this.part.nodes.length; slot++) {
      const cost = costOf(this.x(slot) - from.x, this.y(slot) - from.y);
      if (cost !== undefined && cost < lowest) [best, lowest] = [slot, cost];
    }
    return this.part.nodes[best];
  }
}
