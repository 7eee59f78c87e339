import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Part, Positions } from "../graph/types";
import { dark } from "../state/media";
import { CanvasLayer } from "./canvas-layer";
import { NameMarks, NodeMarks } from "./node-marks";
import { edgePainter, nodePainter } from "./paint";
import { ARROWS, type NodeLook, Scene } from "./scene";
import { useViewport } from "./use-viewport";

/** Up to this many nodes are all drawn as SVG, with their text. */
const MAX_SVG_NODES = 150;
const NAMED_IN_A_CROWD = 10;

export interface GraphViewProps {
  part: Part;
  positions: Positions | null;
  /** Without names, none are drawn. */
  names?: string[];
  /** "own" leaves the edges to `under`. */
  edges: "directed" | "undirected" | "own";
  /** The canvas is repainted when this function is a new one. */
  look(node: number): NodeLook;
  picked: number;
  /** Nodes to draw on top, and to name first. */
  featured?: number[];
  label: string;
  onPick(node: number): void;
  /** Called on a click too, and on Enter or Space. */
  onActivate?(node: number): void;
  /** SVG to draw below and above the nodes. */
  under?(scene: Scene): ComponentChildren;
  over?(scene: Scene): ComponentChildren;
}

function Layers({ scene, hovered, ...props }: GraphViewProps & { scene: Scene; hovered: number | undefined }) {
  const { part, look, picked, edges, names, featured = [] } = props;
  const isDark = dark.value;
  const small = part.nodes.length <= MAX_SVG_NODES;
  const paintEdges = useMemo(() => edgePainter(scene, edges === "directed", isDark), [scene, edges, isDark]);
  const paintNodes = useMemo(() => nodePainter(scene, look, isDark), [scene, look, isDark]);
  const most = small ? undefined : NAMED_IN_A_CROWD;
  const named = [...new Set([hovered ?? picked, picked, ...featured.slice(0, most), ...part.hubs.subarray(0, most)])];
  const marked = [...new Set([picked, ...featured, ...(small ? part.nodes : [])])].reverse();
  return (
    <>
      {edges !== "own" && <CanvasLayer scene={scene} painter={paintEdges} />}
      {!small && <CanvasLayer scene={scene} painter={paintNodes} />}
      <svg aria-hidden="true">
        {props.under?.(scene)}
        <NodeMarks scene={scene} nodes={marked} look={look} picked={picked} />
        {names && <NameMarks scene={scene} nodes={named} look={look} picked={picked} names={names} />}
        {props.over?.(scene)}
      </svg>
    </>
  );
}

/** A graph that can be panned, zoomed and picked from, by pointer or keyboard. */
export function GraphView(props: GraphViewProps) {
  const { part, positions, picked, onPick, onActivate } = props;
  const { ref, size, transform, zoomBy, reset } = useViewport(part);
  const [hovered, setHovered] = useState<number | undefined>(undefined);
  const scene = useMemo(
    () => positions && size && new Scene(part, positions, size, transform),
    [part, positions, size, transform],
  );

  const nodeAt = ({ clientX, clientY }: MouseEvent): number | undefined => {
    const { left, top } = (ref.current as HTMLDivElement).getBoundingClientRect();
    return scene?.nodeNear({ x: clientX - left, y: clientY - top });
  };
  const onClick = (event: MouseEvent): void => {
    const node = nodeAt(event);
    if (node === undefined) return;
    onPick(node);
    onActivate?.(node);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const direction = ARROWS[event.key];
    if (direction && scene) {
      const from = scene.at(picked) ?? { x: scene.size.width / 2, y: scene.size.height / 2 };
      onPick(scene.nodeToward(from, direction) ?? picked);
    } else if (event.key === "Enter" || event.key === " ") onActivate?.(picked);
    else return;
    event.preventDefault();
  };

  return (
    <div class="graph">
      <div
        ref={ref}
        class={hovered === undefined ? "viewport" : "viewport on-node"}
        role="application"
        aria-label={`${props.label} Arrow keys move from node to node.`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes its own keys
        tabIndex={0}
        onClick={onClick}
        onKeyDown={onKeyDown}
        onPointerMove={(event) => setHovered(event.buttons === 0 ? nodeAt(event) : undefined)}
        onPointerLeave={() => setHovered(undefined)}
      >
        {scene ? <Layers {...props} scene={scene} hovered={hovered} /> : <p class="waiting">Laying out the graph…</p>}
      </div>
      <div class="zoom">
        <button type="button" aria-label="Zoom in" onClick={() => zoomBy(1.6)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => zoomBy(1 / 1.6)}>
          −
        </button>
        <button type="button" onClick={reset}>
          Fit
        </button>
      </div>
    </div>
  );
}
