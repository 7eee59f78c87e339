// Cutting and restoring edges, by pointer and by keyboard. An edge is known by its place in the file.
import { range } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Scene } from "../draw/scene";
import { clip, count } from "../format";
import type { NamedGraph } from "../graph/types";

/** In a graph with more edges, only the picked node's can be clicked. */
const MAX_LINES = 600;
const MAX_BUTTONS = 40;

interface Props {
  graph: NamedGraph;
  cut: ReadonlySet<number>;
  onToggle(edge: number): void;
}

export function toggled(cut: ReadonlySet<number>, edge: number): Set<number> {
  const next = new Set(cut);
  if (!next.delete(edge)) next.add(edge);
  return next;
}

function useEdgesAt({ src, dst }: NamedGraph, node: number): number[] {
  return useMemo(() => {
    const edges: number[] = [];
    for (let edge = 0; edge < src.length; edge++) if (src[edge] === node || dst[edge] === node) edges.push(edge);
    return edges;
  }, [src, dst, node]);
}

/** With `overlay`, the edges are drawn already, and only cuts are shown. An inert overlay takes no clicks. */
export function TieLines(props: Props & { scene: Scene; picked: number; overlay?: "live" | "inert" }) {
  const { graph, cut, onToggle, scene, overlay } = props;
  const near = useEdgesAt(graph, props.picked).slice(0, MAX_LINES);
  const clickable = graph.src.length <= MAX_LINES ? range(graph.src.length) : near;
  return (
    <g class={`ties ${overlay ?? "whole"}`}>
      {[...new Set([...(overlay === "inert" ? [] : clickable), ...cut])].map((edge) => {
        const [from, to] = [scene.at(graph.src[edge] as number), scene.at(graph.dst[edge] as number)];
        if (!from || !to) return null;
        const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
        const onClick = (event: MouseEvent): void => {
          event.stopPropagation();
          onToggle(edge);
        };
        return (
          // biome-ignore lint/a11y/noStaticElementInteractions: TieButtons does the same by keyboard
          <g key={edge} class={cut.has(edge) ? "cut" : undefined} onClick={onClick}>
            <line class="reach" {...ends} />
            {cut.has(edge) && <line class="gap" {...ends} />}
            <line class="tie" {...ends} />
          </g>
        );
      })}
    </g>
  );
}

/** One node's edges, as buttons. */
export function TieButtons({ graph, cut, onToggle, member, noun }: Props & { member: number; noun: string }) {
  const edges = useEdgesAt(graph, member);
  return (
    <fieldset class="row friends" aria-label={noun === "tie" ? "Friendships" : "Edges"}>
      <span class="aside">Cut the {noun} to</span>
      {edges.slice(0, MAX_BUTTONS).map((edge) => {
        const outward = graph.src[edge] === member;
        const other = clip(graph.names[(outward ? graph.dst : graph.src)[edge] as number] ?? "", 20);
        const inward = graph.directed && !outward;
        return (
          <button
            key={edge}
            type="button"
            aria-label={`Cut the ${noun} ${inward ? "from" : "to"} ${other}`}
            aria-pressed={cut.has(edge)}
            onClick={() => onToggle(edge)}
          >
            {inward ? `from ${other}` : other}
          </button>
        );
      })}
      {edges.length > MAX_BUTTONS && <span class="aside">and {count(edges.length - MAX_BUTTONS, "other")}</span>}
    </fieldset>
  );
}
