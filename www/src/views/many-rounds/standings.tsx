import type { Frame } from "../../compute/many-rounds";
import { LABELS } from "../../compute/processes";
import { labelColour, neutral, ramp } from "../../draw/palette";
import { count, number } from "../../format";
import { dark } from "../../state/media";

interface Bar {
  name: string;
  value: number;
  text: string;
  colour: string;
}

function barsOf({ tally, leaders = [] }: Frame, names: string[]): Bar[] {
  if (!tally) {
    return leaders.map(({ node, value }) => ({
      name: names[node] ?? "",
      value,
      text: number(value),
      colour: ramp(0.8),
    }));
  }
  const bar = (name: string, label: number, colour: string): Bar => {
    const value = tally[label] as number;
    return { name, value, text: count(value, "node"), colour };
  };
  return [
    ...LABELS.map((name, i) => bar(`Label ${name}`, i + 1, labelColour(i))),
    bar("No label", 0, neutral(dark.value)),
  ];
}

/** The nodes of the highest rank, or how many nodes each label holds. */
export function Standings({ frame, names }: { frame: Frame; names: string[] }) {
  const bars = barsOf(frame, names);
  const longest = Math.max(...bars.map(({ value }) => value));
  if (bars.length === 0) return null;
  return (
    <table class="standings" aria-label={frame.tally ? "Nodes for each label" : "Highest ranks"}>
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
