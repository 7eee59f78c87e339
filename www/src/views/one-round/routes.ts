// Where each message travels, and where its number is shown so that it covers no other.
import { cross, greatest, min, range } from "d3-array";
import type { Message, OneRound } from "../../compute/one-round";
import { radiusOf } from "../../draw/node-marks";
import { type Box, overlap, type Point, type Scene } from "../../draw/scene";
import { number } from "../../format";

export const MAX_TAGS = 24;
/** The places that a tag tries: how far along its edge, and how many pixels to the side of it. */
const PLACES = cross([0, 8, -8, 14, -14], [0.47, 0.38, 0.56, 0.3, 0.64, 0.22], (aside, along) => ({ aside, along }));

export interface Route {
  message: Message;
  from: Point;
  /** Halfway along the edge, or the top of a loop. */
  middle: Point;
  to: Point;
  loop: boolean;
}

/** A tag's boxes at the sender and on the way. Where there is no room for it, a dot stands in. */
export interface Tag extends Route {
  gathered?: Box;
  sent?: Box;
}

/** The top of a node's loop, on the side that is farthest from its edges and from its name below. */
function loopTip(scene: Scene, centre: Point, senders: Point[]): Point {
  const taken = [Math.PI / 2, ...senders.map(({ x, y }) => Math.atan2(y - centre.y, x - centre.x))];
  const room = (angle: number): number => min(taken, (other) => -Math.cos(angle - other)) as number;
  const angle = greatest(range(0, 2 * Math.PI, 0.1), room) as number;
  const reach = Math.max(scene.radius, 13) * 3.3;
  return { x: centre.x + Math.cos(angle) * reach, y: centre.y + Math.sin(angle) * reach };
}

function between(from: Point, to: Point, along: number, aside = 0): Point {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const side = aside / (Math.hypot(dx, dy) || 1);
  return { x: from.x + along * dx - side * dy, y: from.y + along * dy + side * dx };
}

export function routesOf(scene: Scene, { messages, node }: OneRound): Route[] {
  const to = scene.at(node);
  const senders = messages.flatMap(({ from }) => (from !== node && scene.at(from)) || []);
  return messages.flatMap((message): Route[] => {
    const from = scene.at(message.from);
    if (!from || !to) return [];
    const loop = message.from === node;
    return [{ message, from, middle: loop ? loopTip(scene, to, senders) : between(from, to, 0.47), to, loop }];
  });
}

export function fontSizeIn(scene: Scene): number {
  return scene.size.width < 450 ? 11 : 13;
}

/** Gives the first of `places` where a number is clear of `taken`, and adds it to them. */
function claim(scene: Scene, taken: Box[], value: number, places: Point[]): Box | undefined {
  const font = fontSizeIn(scene);
  const size = { width: font * Math.max(1.6, 0.62 * number(value).length + 0.5), height: font * 1.55 };
  const box = places.map((at) => ({ ...at, ...size })).find((each) => !taken.some((other) => overlap(each, other)));
  if (box) taken.push(box);
  return box;
}

export function tagsOf(scene: Scene, round: OneRound): Tag[] {
  const routes = routesOf(scene, round).filter(({ message }, i) => i < MAX_TAGS || message.wins);
  const square = (at: Point, radius: number): Box => ({ ...at, width: 1.6 * radius, height: 1.6 * radius });
  const atSenders: Box[] = [];
  const onTheWay = routes.flatMap(({ from, to }) => [
    square(from, scene.radius),
    square(to, radiusOf(scene, {}, true)),
  ]);
  // The winner of a max chooses first.
  return routes
    .toSorted((a, b) => Number(b.message.wins) - Number(a.message.wins))
    .map((route) => {
      const { message, from, middle, to, loop } = route;
      const places = PLACES.map(({ along, aside }) =>
        loop ? between(to, middle, 1.47 - along, aside) : between(from, to, along, aside),
      );
      return {
        ...route,
        gathered: claim(scene, atSenders, message.gathered, [from]),
        sent: claim(scene, onTheWay, message.value, places),
      };
    });
}
