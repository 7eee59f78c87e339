import { max } from "d3-array";
import { scaleLinear } from "d3-scale";
import { area, line } from "d3-shape";
import { number } from "../format";

const HEIGHT = 130;

interface Props {
  title: string;
  /** What the horizontal axis counts. */
  unit: string;
  values: number[];
  /** The value to mark. */
  at: number;
  /** The least length of the horizontal axis. */
  span?: number;
  width?: number;
}

/** A measure over rounds or steps, with the current one marked. */
export function Plot({ title, unit, values, at, span = 1, width = 400 }: Props) {
  const finite = values.map((value) => (Number.isFinite(value) ? value : 0));
  const x = scaleLinear([0, Math.max(span, values.length - 1)], [34, width - 12]);
  const y = scaleLinear([0, max(finite) || 1], [HEIGHT - 22, 8]).nice(3);
  const along = (_: number, i: number): number => x(i);
  const now = values[at] as number;
  return (
    <figure class="plot">
      <figcaption>
        {title} <b class="measure">{Number.isNaN(now) ? "none" : number(now)}</b>
      </figcaption>
      <svg viewBox={`0 0 ${width} ${HEIGHT}`} role="img" aria-label={`${title}, by ${unit}`}>
        {y.ticks(3).map((tick) => (
          <g key={tick} transform={`translate(0 ${y(tick)})`}>
            <line class="grid" x1={x(0)} x2={width - 12} />
            <text x={x(0) - 6} dy="0.35em" text-anchor="end">
              {y.tickFormat(3, tick >= 1000 ? "~s" : "~f")(tick)}
            </text>
          </g>
        ))}
        {x.ticks(3).map((tick) => (
          <text key={tick} x={x(tick)} y={HEIGHT - 5} text-anchor="middle">
            {tick === 0 ? `${unit} 0` : tick}
          </text>
        ))}
        <path class="area" d={area(along, y(0), y)(finite.slice(0, at + 1)) ?? undefined} />
        <path class="curve" d={line(along, y)(finite) ?? undefined} />
        <circle class="now" cx={x(at)} cy={y(finite[at] as number)} r={4.5} />
      </svg>
    </figure>
  );
}
