import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Part, Positions } from "../graph/types";
import { dark } from "../state/media";
import { CanvasLayer } from "./canvas-layer";
import { NameMarks, NodeMarks } from "./node-marks";
import { edgePainter, nodePainter } from "./paint";
import { ARROWS, type Box, type NodeLook, type Point, Scene } from "./scene";
import { useViewport } from "./use-viewport";

/** Up to this many nodes are all drawn as SVG, with their text. */
const MAX_SVG_NODES = 150;
const NAMED_IN_A_CROWD = 10;

export interface GraphViewProps {
  part: Part;
  positions: Positions | null;
  /** Without names, none are drawn. */
  names?: string[];
  edges: "directed" | "undirected";
  /** The canvas is repainted when this function is a new one. */
  look(node: number): NodeLook;
  picked: number;
  /** Nodes to draw on top, and to name first. */
  featured?: number[];
  label: string;
  onPick(node: number): void;
  /** Called on a click too, and on Enter or Space. */
  onActivate?(node: number): void;
  /** Called on a click that is on no node but near a line, with the edges that the line stands for. */
  onLine?(edges: number[]): void;
  /** What `over` covers, so that no name is put there. */
  taken?(scene: Scene): Box[];
  /** SVG to draw below and above the nodes. */
  under?(scene: Scene): ComponentChildren;
  over?(scene: Scene): ComponentChildren;
}

/** What a click would choose: a node if there is one, and otherwise the edges of a line. */
interface Target {
  node?: number;
  edges?: number[];
}

function HoveredLine({ scene, edge }: { scene: Scene; edge: number }) {
  const at = scene.part.edges.indexOf(edge);
  const [from, to] = [scene.part.src[at] as number, scene.part.dst[at] as number];
  return <line class="hovered" x1={scene.x(from)} y1={scene.y(from)} x2={scene.x(to)} y2={scene.y(to)} />;
}

function Layers({ scene, hovered, ...props }: GraphViewProps & { scene: Scene; hovered: Target }) {
  const { part, look, picked, edges, names, featured = [] } = props;
  const isDark = dark.value;
  const small = part.nodes.length <= MAX_SVG_NODES;
  const paintEdges = useMemo(() => edgePainter(scene, edges === "directed", isDark), [scene, edges, isDark]);
  const paintNodes = useMemo(() => nodePainter(scene, look, isDark), [scene, look, isDark]);
  const most = small ? undefined : NAMED_IN_A_CROWD;
  const named = [
    ...new Set([hovered.node ?? picked, picked, ...featured.slice(0, most), ...part.hubs.subarray(0, most)]),
  ];
  const marked = [...new Set([picked, ...featured, ...(small ? part.nodes : [])])].reverse();
  return (
    <>
      <CanvasLayer scene={scene} painter={paintEdges} />
      {!small && <CanvasLayer scene={scene} painter={paintNodes} />}
      <svg aria-hidden="true">
        {props.under?.(scene)}
        {hovered.edges?.[0] !== undefined && <HoveredLine scene={scene} edge={hovered.edges[0]} />}
        <NodeMarks scene={scene} nodes={marked} look={look} picked={picked} />
        {names && (
          <NameMarks
            scene={scene}
            nodes={named}
            look={look}
            picked={picked}
            names={names}
            taken={props.taken?.(scene) ?? []}
          />
        )}
        {props.over?.(scene)}
      </svg>
    </>
  );
}

/** A graph that can be panned, zoomed and picked from, by pointer or keyboard. */
export function GraphView(props: GraphViewProps) {
  const { part, positions, picked, onPick, onActivate, onLine } = props;
  const { ref, size, transform, zoomBy, reset, reveal } = useViewport(part);
  const [hovered, setHovered] = useState<Target>({});
  const scene = useMemo(
    () => positions && size && new Scene(part, positions, size, transform),
    [part, positions, size, transform],
  );

  const revealed = useRef(picked);
  useLayoutEffect(() => {
    const at = scene?.at(picked);
    if (at && revealed.current !== picked) reveal(at);
    revealed.current = picked;
  }, [picked]);

  // A click's own position is rounded to whole pixels, which is too coarse for lines that run side by side.
  const pointer = useRef<Point>({ x: 0, y: 0 });
  const follow = ({ clientX, clientY }: PointerEvent): void => {
    const { left, top } = (ref.current as HTMLDivElement).getBoundingClientRect();
    pointer.current = { x: clientX - left, y: clientY - top };
  };
  const target = (): Target => {
    const node = scene?.nodeNear(pointer.current);
    const edges = node === undefined && onLine ? scene?.edgesNear(pointer.current) : undefined;
    return { node, edges: edges?.length ? edges : undefined };
  };
  const onPointerMove = (event: PointerEvent): void => {
    follow(event);
    const next = event.buttons === 0 ? target() : {};
    if (next.node !== hovered.node || next.edges?.[0] !== hovered.edges?.[0]) setHovered(next);
  };
  const onClick = (): void => {
    const { node, edges } = target();
    if (edges) onLine?.(edges);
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
        class={hovered.node !== undefined || hovered.edges ? "viewport on-target" : "viewport"}
        role="application"
        aria-label={`${props.label} Arrow keys move from node to node.`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes its own keys
        tabIndex={0}
        onClick={onClick}
        onKeyDown={onKeyDown}
        onPointerDown={follow}
        onPointerMove={onPointerMove}
        onPointerLeave={() => setHovered({})}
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
