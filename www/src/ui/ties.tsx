// Cutting and restoring edges. An edge is known by its place in the file.
import { useMemo, useState } from "preact/hooks";
import type { Scene } from "../draw/scene";
import { clip, count } from "../format";
import type { NamedGraph } from "../graph/types";
import { Button } from "./controls";

const MAX_BUTTONS = 20;

interface Props {
  graph: NamedGraph;
  cut: ReadonlySet<number>;
}

/** Cuts the edges, or restores them if all are cut. */
export function toggled(cut: ReadonlySet<number>, edges: number[]): Set<number> {
  const next = new Set([...cut, ...edges]);
  if (next.size === cut.size) for (const edge of edges) next.delete(edge);
  return next;
}

function useEdgesAt({ src, dst }: NamedGraph, node: number): number[] {
  return useMemo(() => {
    const edges: number[] = [];
    for (let edge = 0; edge < src.length; edge++) if (src[edge] === node || dst[edge] === node) edges.push(edge);
    return edges;
  }, [src, dst, node]);
}

/** Marks the edges that are cut. */
export function CutLines({ graph, cut, scene }: Props & { scene: Scene }) {
  return (
    <g class="ties">
      {[...cut].map((edge) => {
        const [from, to] = [scene.at(graph.src[edge] as number), scene.at(graph.dst[edge] as number)];
        if (!from || !to) return null;
        const ends = { x1: from.x, y1: from.y, x2: to.x, y2: to.y };
        return (
          <g key={edge} class="cut">
            <line class="gap" {...ends} />
            <line class="tie" {...ends} />
          </g>
        );
      })}
    </g>
  );
}

/** One node's edges as buttons, a page at a time. */
export function TieButtons(props: Props & { member: number; noun: string; onToggle(edges: number[]): void }) {
  const { graph, cut, onToggle, member, noun } = props;
  const edges = useEdgesAt(graph, member);
  const [paged, setPaged] = useState({ member, first: 0 });
  const first = paged.member === member ? paged.first : 0;
  const end = Math.min(first + MAX_BUTTONS, edges.length);
  return (
    <fieldset class="row friends" aria-label={noun === "tie" ? "Friendships" : "Edges"}>
      <span class="aside">Cut the {noun} to</span>
      {edges.length > MAX_BUTTONS && (
        <Button onClick={() => setPaged({ member, first: end % edges.length })}>
          {first + 1}–{end} of {count(edges.length, noun)}: show more
        </Button>
      )}
      {edges.slice(first, end).map((edge) => {
        const outward = graph.src[edge] === member;
        const other = clip(graph.names[(outward ? graph.dst : graph.src)[edge] as number] ?? "", 20);
        const inward = graph.directed && !outward;
        return (
          <button
            key={edge}
            type="button"
            aria-label={`Cut the ${noun} ${inward ? "from" : "to"} ${other}`}
            aria-pressed={cut.has(edge)}
            onClick={() => onToggle([edge])}
          >
            {inward ? `from ${other}` : other}
          </button>
        );
      })}
    </fieldset>
  );
}
