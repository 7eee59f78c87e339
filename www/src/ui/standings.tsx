import { LABELS } from "../compute/processes";
import { labelColour } from "../draw/palette";
import { count } from "../format";

export interface Bar {
  name: string;
  value: number;
  text: string;
  colour: string;
}

export function nodesBar(name: string, value: number, colour: string): Bar {
  return { name, value, text: count(value, "node"), colour };
}

/** How many nodes have each label. */
export function tallyBars(tally: ArrayLike<number>): Bar[] {
  return LABELS.map((name, i) => nodesBar(`Label ${name}`, tally[i] as number, labelColour(i)));
}

export function Standings({ label, bars }: { label: string; bars: Bar[] }) {
  const longest = Math.max(...bars.map(({ value }) => value));
  return (
    <table class="standings" aria-label={label}>
      <tbody>
        {bars.map(({ name, value, text, colour }, i) => (
          <tr key={i}>
            <th scope="row">{name}</th>
            <td class="track">
              <span class="bar" style={{ width: `${(100 * value) / longest}%`, background: colour }} />
            </td>
            <td>{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
