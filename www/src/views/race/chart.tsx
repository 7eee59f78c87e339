import { max } from "d3-array";
import { milliseconds } from "../../format";
import { TASKS } from "../../race/problem";
import { describeSize, type Heat, type RaceResults, speedUp, toMarkdown, verdictOn } from "../../race/results";
import { CopyButton } from "../../ui/exports";

function HeatChart({ heat }: { heat: Heat }) {
  const slowest = max(heat.entries, (entry) => ("timing" in entry ? entry.timing.ms : undefined)) ?? 1;
  return (
    <section class="heat" aria-label={TASKS[heat.task]}>
      <h4>{TASKS[heat.task]}</h4>
      <ul>
        {heat.entries.map((entry, i) => (
          <li key={entry.name}>
            <strong>{entry.name}</strong>
            {"timing" in entry ? (
              <>
                <span
                  class={i === 0 ? "bar plain" : "bar"}
                  style={{ width: `${(100 * entry.timing.ms) / slowest}%` }}
                />
                <p class="time">
                  <b>{milliseconds(entry.timing.ms)}</b> <span>{i > 0 && speedUp(heat, entry.timing)}</span>{" "}
                  <span>first: {milliseconds(entry.timing.firstMs)}</span>
                </p>
              </>
            ) : (
              <p class="aside">Not timed: {entry.reason}</p>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}

export function RaceChart({ results }: { results: RaceResults }) {
  const { heats } = results;
  const entries = heats.flatMap((heat) => heat.entries);
  const details = new Set(entries.flatMap(({ name, detail }) => (detail ? `${name}: ${detail}.` : [])));
  return (
    <section class="race-chart" aria-label="Results">
      <h3>Time for one call, and speed against plain JavaScript: {describeSize(results)}</h3>
      {heats.map((heat) => (
        <HeatChart key={heat.task} heat={heat} />
      ))}
      <p class="aside">{[...details].join(" ")}</p>
      <div class="row spread">
        <p class={entries.some((entry) => "wrong" in entry) ? "fault" : "aside"}>{verdictOn(results)}</p>
        <CopyButton label="Copy results" text={() => toMarkdown(results)} />
      </div>
    </section>
  );
}
