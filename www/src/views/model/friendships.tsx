import type { Scene } from "../../draw/scene";
import type { NamedGraph } from "../../graph/types";

interface Props {
  graph: NamedGraph;
  cut: ReadonlySet<number>;
  onToggle(edge: number): void;
}

/** The club's edges, to be cut by pointer. */
export function FriendshipLines({ graph, cut, onToggle, scene }: Props & { scene: Scene }) {
  return (
    <g class="friendships">
      {Array.from(graph.src, (source, edge) => {
        const [from, to] = [scene.at(source), scene.at(graph.dst[edge] as number)];
        const ends = { x1: from?.x, y1: from?.y, x2: to?.x, y2: to?.y };
        const onClick = (event: MouseEvent): void => {
          event.stopPropagation();
          onToggle(edge);
        };
        return (
          // biome-ignore lint/a11y/noStaticElementInteractions: FriendshipButtons does the same by keyboard
          <g key={edge} class={cut.has(edge) ? "cut" : undefined} onClick={onClick}>
            <line class="reach" {...ends} />
            <line class="tie" {...ends} />
          </g>
        );
      })}
    </g>
  );
}

/** One member's edges, as buttons. */
export function FriendshipButtons({ graph, cut, onToggle, member }: Props & { member: number }) {
  const ties = Array.from(graph.src, (source, edge) => ({ edge, ends: [source, graph.dst[edge] as number] }));
  return (
    <fieldset class="row friends" aria-label="Friendships">
      <span class="aside">Cut the tie to</span>
      {ties
        .filter(({ ends }) => ends.includes(member))
        .map(({ edge, ends }) => {
          const friend = graph.names[ends.find((end) => end !== member) as number];
          return (
            <button
              key={edge}
              type="button"
              aria-label={`Cut the tie to ${friend}`}
              aria-pressed={cut.has(edge)}
              onClick={() => onToggle(edge)}
            >
              {friend}
            </button>
          );
        })}
    </fieldset>
  );
}
