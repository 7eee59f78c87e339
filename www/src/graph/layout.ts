import { extent, least, range } from "d3-array";
import { forceCollide, forceLink, forceManyBody, forceSimulation, forceX, forceY } from "d3-force";
import { randomLcg } from "d3-random";
import { scaleLinear } from "d3-scale";
import { clutter } from "./clutter";
import type { Part, Positions } from "./types";

const SMALL = 400;
/** A graph with this many nodes and edges together gets one start, and one with a tenth of it ten. */
const STARTS_BUDGET = 700;
const MAX_STARTS = 20;
const REPORT_EVERY_MS = 700;
/** Nodes times steps: a large graph gets fewer steps. */
const WORK = 700_000;

function normalised(nodes: { x: number; y: number }[]): Positions {
  const axis = (key: "x" | "y") => {
    const [low = 0, high = 0] = extent(nodes, (node) => node[key]);
    return scaleLinear([low, high], [0, 1]);
  };
  const [x, y] = [axis("x"), axis("y")];
  return Float32Array.from(nodes.flatMap((node) => [x(node.x), y(node.y)]));
}

type Report = (positions: Positions, share: number) => void;

/** Start 0 is d3's own spiral, and the others are scattered at random. */
function simulate(part: Part, start: number, report: Report): Positions {
  const random = randomLcg(start);
  const coordinate = (): number => (start === 0 ? Number.NaN : (random() - 0.5) * 200);
  const nodes = Array.from(part.nodes, () => ({ x: coordinate(), y: coordinate() }));
  const links = Array.from(part.src, (source, e) => ({ source, target: part.dst[e] as number })).filter(
    ({ source, target }) => source !== target,
  );
  const small = nodes.length <= SMALL;
  const steps = Math.round(Math.min(250, Math.max(25, WORK / nodes.length)));
  const charge = forceManyBody().strength(small ? -260 : -40);
  const gravity = nodes.length < 100 ? 0.04 : 0.1;
  const simulation = forceSimulation(nodes)
    .stop()
    .alphaDecay(1 - 0.005 ** (1 / steps))
    .force("link", forceLink(links).distance(small ? 50 : 25))
    .force("charge", charge.theta(small ? 0.5 : 1.3))
    .force("x", forceX().strength(gravity * 0.7))
    .force("y", forceY().strength(gravity));
  if (small) simulation.force("collide", forceCollide(22));

  let reported = performance.now();
  for (let step = 0; step < steps; step++) {
    simulation.tick();
    if (performance.now() - reported > REPORT_EVERY_MS) {
      report(normalised(nodes), step / steps);
      reported = performance.now();
    }
  }
  return normalised(nodes);
}

/** A force layout, the same on every run. `report` sees it unfold if it takes long. */
export function layOut(part: Part, report: Report): Positions {
  const starts = Math.min(MAX_STARTS, Math.floor(STARTS_BUDGET / (part.nodes.length + part.src.length)));
  if (starts < 3) return simulate(part, 0, report);
  const layouts = range(starts).map((start) => simulate(part, start, report));
  return least(layouts, (positions) => clutter(part, positions)) as Positions;
}
