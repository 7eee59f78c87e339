import { max } from "d3-array";
import { describeSize, milliseconds, type RaceResults, speedUp, toMarkdown } from "../../race/results";
import { CopyButton } from "../../ui/controls";

export function RaceChart({ results }: { results: RaceResults }) {
  const { entries, difference } = results;
  const slowest = max(entries, (entry) => ("timing" in entry ? entry.timing.ms : undefined));
  return (
    <section class="race-chart" aria-label="Results">
      <h3>Time for one sum, shorter is better: {describeSize(results)}</h3>
      <ul>
        {entries.map((entry, i) => (
          <li key={entry.name}>
            <p class="who">
              <strong>{entry.name}</strong> <span>{entry.detail}</span>
            </p>
            {"timing" in entry ? (
              <div>
                <span
                  class={i === 0 ? "bar plain" : "bar"}
                  style={{ width: `${(100 * entry.timing.ms) / (slowest ?? 1)}%` }}
                />
                <p class="time">
                  <b>{milliseconds(entry.timing.ms)}</b>{" "}
                  {i > 0 && `${speedUp(results, entry.timing)} the speed of plain JavaScript`}{" "}
                  <span>first sum, with set-up: {milliseconds(entry.timing.firstMs)}</span>
                </p>
              </div>
            ) : (
              <p class="aside">Not timed: {entry.reason}</p>
            )}
          </li>
        ))}
      </ul>
      <div class="row spread">
        <p class="aside">
          {slowest !== undefined &&
            `✓ The timed results agree. Largest relative difference: ${difference.toExponential(1)}.`}
        </p>
        <CopyButton label="Copy results" text={() => toMarkdown(results)} />
      </div>
    </section>
  );
}
