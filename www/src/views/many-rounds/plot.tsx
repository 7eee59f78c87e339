import { max } from "d3-array";
import { scaleLinear } from "d3-scale";
import { area, line } from "d3-shape";
import { number } from "../../format";

const [WIDTH, HEIGHT] = [400, 130];

/** A measure over the rounds, with the current one marked. */
export function RoundsPlot({ title, values, round }: { title: string; values: number[]; round: number }) {
  const finite = values.map((value) => (Number.isFinite(value) ? value : 0));
  const x = scaleLinear([0, values.length - 1], [44, WIDTH - 10]);
  const y = scaleLinear([0, max(finite) || 1], [HEIGHT - 22, 8]).nice(3);
  const atRound = (_: number, i: number): number => x(i);
  return (
    <figure class="plot">
      <figcaption>
        {title} <b class="measure">{number(values[round] as number)}</b>
      </figcaption>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title}, by round`}>
        {y.ticks(3).map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line class="grid" x1={x(0)} x2={WIDTH - 10} />
            <text x={x(0) - 6} dy="0.35em" text-anchor="end">
              {y.tickFormat(3, tick >= 1000 ? "~s" : "~f")(tick)}
            </text>
          </g>
        ))}
        {x.ticks(3).map((tick) => (
          <text key={tick} x={x(tick)} y={HEIGHT - 5} text-anchor="middle">
            {tick === 0 ? "round 0" : tick}
          </text>
        ))}
        <path class="area" d={area(atRound, y(0), y)(finite.slice(0, round + 1)) ?? undefined} />
        <path class="curve" d={line(atRound, y)(finite) ?? undefined} />
        <circle class="now" cx={x(round)} cy={y(finite[round] as number)} r={4.5} />
      </svg>
    </figure>
  );
}
