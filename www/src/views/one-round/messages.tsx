// The edges into the picked node, and the numbers that travel along them.
import { max } from "d3-array";
import type { OneRound } from "../../compute/one-round";
import type { Point, Scene } from "../../draw/scene";
import { number } from "../../format";
import { fontSizeIn, MAX_TAGS, routesOf, tagsOf } from "./routes";
import type { Step } from "./rules";

/** A drop shape from a node out to `tip`. */
function loopPath({ x, y }: Point, tip: Point): string {
  const [dx, dy] = [((tip.x - x) * 4) / 3, ((tip.y - y) * 4) / 3];
  return `M${x} ${y}c${dx - dy * 0.7} ${dy + dx * 0.7} ${dx + dy * 0.7} ${dy - dx * 0.7} 0 0`;
}

export function MessageEdges({ scene, round }: { scene: Scene; round: OneRound }) {
  const routes = routesOf(scene, round);
  const heaviest = max(round.messages, ({ weight }) => Math.abs(weight ?? 1)) || 1;
  const widest = routes.length > MAX_TAGS ? 4 : Math.max(6, scene.radius / 2);
  return (
    <g class="message-edges">
      {routes.map(({ message: { weight, wins }, from, middle, to, loop }, i) => {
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
  // Dots are drawn first, so that none covers a number.
  const tags = tagsOf(scene, round).sort((a, b) => Number(a.sent !== undefined) - Number(b.sent !== undefined));
  return (
    // A new key restarts the animation.
    <g key={`${round.node} ${round.rule} ${step}`} class={`tokens ${step}`} style={{ fontSize: fontSizeIn(scene) }}>
      {tags.map(({ message, from, to, gathered, sent, ...route }, i) => {
        const text = number(step === "gather" ? message.gathered : message.value);
        const [box, middle] = [step === "gather" ? gathered : sent, sent ?? route.middle];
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
            {box ? (
              <rect x={-box.width / 2} y={-box.height / 2} width={box.width} height={box.height} rx={6} />
            ) : (
              <circle r={3.5} />
            )}
            {box && <text dy="0.35em">{text}</text>}
          </g>
        );
      })}
    </g>
  );
}
