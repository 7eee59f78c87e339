// Paints the bulk of a graph. Each painter yields now and then, so that a large graph is spread over frames.
import type { NodeLook, Scene } from "./scene";

export type Painter = (context: CanvasRenderingContext2D) => Iterator<void>;

const BATCH = 500;
const MAX_DETAILED_EDGES = 1500;

function arrowhead(context: CanvasRenderingContext2D, x: number, y: number, angle: number, radius: number): void {
  const [tipX, tipY] = [x - Math.cos(angle) * (radius + 1), y - Math.sin(angle) * (radius + 1)];
  const length = Math.min(9, radius + 2);
  for (const turn of [-0.4, 0.4]) {
    context.moveTo(tipX, tipY);
    context.lineTo(tipX - Math.cos(angle + turn) * length, tipY - Math.sin(angle + turn) * length);
  }
}

export function edgePainter(scene: Scene, directed: boolean, dark: boolean): Painter {
  const { src, dst } = scene.part;
  const { radius } = scene;
  const detailed = src.length <= MAX_DETAILED_EDGES;
  return function* (context) {
    context.strokeStyle = dark ? "#9aa5b4" : "#5c6673";
    context.globalAlpha = Math.min(0.5, Math.max(0.06, 7 * Math.sqrt(scene.zoom.k / src.length)));
    // Lines of at most one device pixel take a much faster path.
    context.lineWidth = detailed ? 1.25 : 1 / devicePixelRatio;
    for (let e = 0; e < src.length; e++) {
      const [from, to] = [src[e] as number, dst[e] as number];
      const [x0, y0, x1, y1] = [scene.x(from), scene.y(from), scene.x(to), scene.y(to)];
      context.beginPath();
      if (from !== to) {
        context.moveTo(x0, y0);
        context.lineTo(x1, y1);
        if (directed && detailed) arrowhead(context, x1, y1, Math.atan2(y1 - y0, x1 - x0), radius);
      } else if (detailed) context.arc(x0, y0 - radius * 1.3, radius * 0.7, 0, 2 * Math.PI);
      context.stroke();
      if (e % BATCH === 0) yield;
    }
  };
}

export function nodePainter(scene: Scene, look: (node: number) => NodeLook, dark: boolean): Painter {
  const { nodes } = scene.part;
  return function* (context) {
    context.strokeStyle = dark ? "#0009" : "#0005";
    context.lineWidth = 0.6;
    for (let slot = 0; slot < nodes.length; slot++) {
      const { fill, scale = 1, faded } = look(nodes[slot] as number);
      const [x, y, radius] = [scene.x(slot), scene.y(slot), scene.radius * scale];
      context.fillStyle = fill;
      context.globalAlpha = faded ? 0.55 : 1;
      if (radius < 1.5) context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
      else {
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
        if (radius > 2.5) context.stroke();
      }
      if (slot % BATCH === 0) yield;
    }
  };
}
