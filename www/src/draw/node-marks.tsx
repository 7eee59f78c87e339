// The nodes and names that are drawn as SVG, above the canvas.
import { clip } from "../format";
import { inkOn } from "./palette";
import { type Box, type NodeLook, overlap, type Scene } from "./scene";

const MAX_NAMES = 40;
const CHARACTER_WIDTH = 6.6;
const LINE_HEIGHT = 14;

interface Props {
  scene: Scene;
  nodes: number[];
  look(node: number): NodeLook;
  picked: number;
}

export function radiusOf(scene: Scene, { scale = 1, ring }: Partial<NodeLook>, picked: boolean): number {
  return Math.max(scene.radius * scale, picked ? 13 : ring ? 8 : 0);
}

function radiusAt({ scene, look, picked }: Omit<Props, "nodes">, node: number): number {
  return radiusOf(scene, look(node), node === picked);
}

export function NodeMarks(props: Props) {
  return (
    <g>
      {props.nodes.map((node) => {
        const at = props.scene.at(node);
        if (!at) return null;
        const { fill, text = "", ring, faded } = props.look(node);
        const radius = radiusAt(props, node);
        const fontSize = Math.min(radius * 0.95, 16, (radius * 2.5) / text.length);
        return (
          <g key={node} class={faded ? "node faded" : "node"} transform={`translate(${at.x} ${at.y})`}>
            {node === props.picked && <circle class="picked" r={radius + 4.5} />}
            <circle class="backing" r={radius} />
            <circle class={ring ? "disc ringed" : "disc"} r={radius} style={{ fill }} />
            {fontSize >= 7.5 && (
              <text style={{ fontSize, fill: faded ? "var(--muted)" : inkOn(fill) }} dy="0.35em">
                {text}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}

/** Names as many of `nodes` as fit, in the order given, and clear of `taken`. */
export function NameMarks(props: Props & { names: string[]; taken: Box[] }) {
  const { scene, names, picked, taken } = props;
  const placed: { node: number; text: string; x: number; y: number; half: number }[] = [];
  const discs = props.nodes.flatMap((node) => {
    const [at, radius] = [scene.at(node), radiusAt(props, node)];
    return at && radius >= 8 ? { ...at, radius } : [];
  });
  for (const node of props.nodes) {
    const at = scene.at(node);
    if (!at || at.x < 0 || at.x > scene.size.width || placed.length === MAX_NAMES) continue;
    const text = clip(names[node] ?? "", 22);
    const half = (text.length * CHARACTER_WIDTH) / 2;
    const x = Math.min(Math.max(at.x, half + 2), scene.size.width - half - 2);
    const gap = radiusAt(props, node) + (node === picked ? 15 : 10);
    const isClear = (y: number): boolean =>
      !taken.some((box) => overlap(box, { x, y, width: 2 * half, height: LINE_HEIGHT }));
    const isFree = (y: number): boolean =>
      isClear(y) &&
      !placed.some((other) => Math.abs(other.y - y) < LINE_HEIGHT && Math.abs(other.x - x) < other.half + half + 4) &&
      !discs.some((disc) => Math.abs(disc.y - y) < disc.radius + 4 && Math.abs(disc.x - x) < disc.radius + half - 4);
    // Messages travel toward the picked node, so a name stands on the far side.
    const away = at.y < (scene.at(picked)?.y ?? 0) ? -gap : gap;
    const y = [at.y + away, at.y - away].find(isFree) ?? (placed.length === 0 ? [at.y + gap].find(isClear) : undefined);
    if (y !== undefined) placed.push({ node, text, x, y, half });
  }
  return (
    <g class="names">
      {placed.map(({ node, text, x, y }) => (
        <text key={node} x={x} y={y} dy="0.35em" class={node === picked ? "strong" : undefined}>
          {text}
        </text>
      ))}
    </g>
  );
}
