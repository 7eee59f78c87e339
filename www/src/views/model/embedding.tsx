import { max, range } from "d3-array";
import { scaleLinear } from "d3-scale";
import { symbol, symbolCircle, symbolSquare } from "d3-shape";
import { labelColour } from "../../draw/palette";

const SIZE = 130;
const SHAPES = [symbolCircle, symbolSquare].map((shape) => symbol(shape, 34)() ?? "");

interface Props {
  title: string;
  /** Two numbers for each member. */
  values: Float32Array;
  sides: number[];
  picked: number;
  /** Whether the two numbers are the sides' scores, so that the diagonal divides the predictions. */
  scores: boolean;
}

/** A layer's output as a scatter plot. */
export function Embedding({ title, values, sides, picked, scores }: Props) {
  const reach = scores ? Math.ceil(max(values, Math.abs) ?? 1) : 1;
  const scale = scaleLinear([-reach, reach], [10, SIZE - 10]);
  const place = (member: number) => ({
    translate: `${scale(values[2 * member] as number)}px ${SIZE - scale(values[2 * member + 1] as number)}px`,
  });
  return (
    <figure class="embedding">
      <svg viewBox={`0 0 ${SIZE} ${SIZE}`} role="img" aria-label={`${title}: each member's two numbers`}>
        <path class="grid" d={`M${SIZE / 2} 0V${SIZE}M0 ${SIZE / 2}H${SIZE}`} />
        {scores && <path class="boundary" d={`M0 ${SIZE}L${SIZE} 0`} />}
        {range(sides.length).map((member) => {
          const side = sides[member] as number;
          return <path key={member} class="dot" d={SHAPES[side]} fill={labelColour(side)} style={place(member)} />;
        })}
        <circle class="dot picked" r={7} style={place(picked)} />
      </svg>
      <figcaption>{title}</figcaption>
    </figure>
  );
}
