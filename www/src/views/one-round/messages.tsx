// The edges into the picked node, and the numbers that travel along them.
import { greatest, max, min, range } from "d3-array";
import type { Message, OneRound } from "../../compute/one-round";
import type { Point, Scene } from "../../draw/scene";
import { number } from "../../format";
import type { Step } from "./rules";

const MAX_TOKENS = 24;

interface Route {
  message: Message;
  /** Where a token starts, rests halfway, and ends. */
  points: [Point, Point, Point];
  loop: boolean;
}

/** The top of a node's loop, on the side that is farthest from its edges and from its name below. */
function loopTip(scene: Scene, centre: Point, senders: Point[]): Point {
  const taken = [Math.PI / 2, ...senders.map(({ x, y }) => Math.atan2(y - centre.y, x - centre.x))];
  const room = (angle: number): number => min(taken, (other) => -Math.cos(angle - other)) as number;
  const angle = greatest(range(0, 2 * Math.PI, 0.1), room) as number;
  const reach = Math.max(scene.radius, 13) * 2.9;
  return { x: centre.x + Math.cos(angle) * reach, y: centre.y + Math.sin(angle) * reach };
}

function routesOf(scene: Scene, { messages, node }: OneRound): Route[] {
  const to = scene.at(node);
  const senders = messages.flatMap(({ from }) => (from !== node && scene.at(from)) || []);
  return messages.flatMap((message): Route[] => {
    const from = scene.at(message.from);
    if (!from || !to) return [];
    const loop = message.from === node;
    const middle = loop
      ? loopTip(scene, to, senders)
      : { x: from.x * 0.53 + to.x * 0.47, y: from.y * 0.53 + to.y * 0.47 };
    return [{ message, points: [from, middle, to], loop }];
  });
}

/** A drop shape from a node out to `tip`. */
function loopPath({ x, y }: Point, tip: Point): string {
  const [dx, dy] = [((tip.x - x) * 4) / 3, ((tip.y - y) * 4) / 3];
  return `M${x} ${y}c${dx - dy * 0.7} ${dy + dx * 0.7} ${dx + dy * 0.7} ${dy - dx * 0.7} 0 0`;
}

export function MessageEdges({ scene, round }: { scene: Scene; round: OneRound }) {
  const routes = routesOf(scene, round);
  const heaviest = max(round.messages, ({ weight }) => Math.abs(weight ?? 1)) || 1;
  const widest = routes.length > MAX_TOKENS ? 4 : Math.max(6, scene.radius / 2);
  return (
    <g class="message-edges">
      {routes.map(({ message: { weight, wins }, points: [from, middle, to], loop }, i) => {
        const width = weight === undefined ? widest * 0.3 : Math.max(0.6, (widest * Math.abs(weight || 0)) / heaviest);
        const look = {
          class: round.rule !== "max" ? undefined : wins ? "winner" : "loser",
          style: { strokeWidth: wins ? Math.max(width, 7) : width },
        };
        return loop ? (
          <path key={i} {...look} d={loopPath(to, middle)} />
        ) : (
          <line key={i} {...look} x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
        );
      })}
    </g>
  );
}

export function MessageTokens({ scene, round, step }: { scene: Scene; round: OneRound; step: Step }) {
  const routes = routesOf(scene, round).filter(({ message }, i) => i < MAX_TOKENS || message.wins);
  return (
    // A new key restarts the animation.
    <g key={`${round.node} ${round.rule} ${step}`} class={`tokens ${step}`}>
      {routes.map(({ message, points: [from, middle, to] }, i) => {
        const text = number(step === "gather" ? message.gathered : message.value);
        const width = Math.max(22, text.length * 7.4 + 10);
        const roomy = routes.length <= 8 || Math.hypot(from.x - to.x, from.y - to.y) > 110 || message.wins;
        const path = {
          "--from": `${from.x}px ${from.y}px`,
          "--middle": `${middle.x}px ${middle.y}px`,
          "--to": `${to.x}px ${to.y}px`,
        };
        return (
          <g
            key={i}
            style={path}
            class={round.rule === "max" && step !== "gather" && !message.wins ? "loser" : undefined}
          >
            {roomy ? <rect x={-width / 2} y={-11} width={width} height={22} rx={6} /> : <circle r={4} />}
            {roomy && <text dy="0.35em">{text}</text>}
          </g>
        );
      })}
    </g>
  );
}
