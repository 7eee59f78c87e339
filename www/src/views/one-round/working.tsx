import type { Message, OneRound } from "../../compute/one-round";
import { featureColour, inkOn } from "../../draw/palette";
import { count, number } from "../../format";
import { RULES, STEPS, type Step } from "./rules";
import { weighingOf } from "./weighing";

interface Props {
  round: OneRound;
  names: string[];
  step: Step;
}

/** Gather, message and reduce at the picked node, in numbers. */
export function Working({ round, names, step }: Props) {
  const { messages, numMessages, node, rule } = round;
  const { columns = [], words } = weighingOf(round, names) ?? {};
  const active = (column: Step): string => (column === step ? `${column} active` : column);
  return (
    <section class="working" aria-label={`Messages to ${names[node]}`}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="scroll" tabIndex={0}>
        <table>
          <thead>
            <tr>
              <th scope="col">From</th>
              <th scope="col" class={active(STEPS[0])}>
                1 Gather
              </th>
              {columns.map(([title]) => (
                <th key={title} scope="col" class="behind">
                  {title}
                </th>
              ))}
              <th scope="col" class={active(STEPS[1])}>
                2 Message
              </th>
            </tr>
          </thead>
          <tbody>
            {messages.map(({ from, gathered, weight, value, wins }, i) => (
              <tr key={i} class={wins ? "wins" : undefined}>
                <th scope="row">
                  {names[from]}
                  {from === node && <small> (itself)</small>}
                  {wins && <small> ★ wins</small>}
                </th>
                <td class={active("gather")}>
                  <span
                    class="chip"
                    style={{ background: featureColour(gathered), color: inkOn(featureColour(gathered)) }}
                  >
                    {number(gathered)}
                  </span>
                </td>
                {columns.map(([title, valueIn]) => (
                  <td key={title} class={`behind of-${title.toLowerCase()}`}>
                    {number(valueIn(messages[i] as Message) ?? 0)}
                  </td>
                ))}
                <td class={active("message")}>
                  {weight !== undefined && <span class="weight">× {number(weight)} = </span>}
                  <b>{number(value)}</b>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {numMessages === 0 && <p class="aside">No edge leads to this node, so its result is 0.</p>}
        {numMessages > messages.length && (
          <p class="aside">The result also includes {count(numMessages - messages.length, "more message")}.</p>
        )}
      </div>
      {words && <p class="aside weighing">{words}</p>}
      <p class={active("reduce")}>
        <b class="step-name">3 Reduce</b>
        <span>
          {RULES[rule].operation} of {count(numMessages, "message")}
        </span>
        <b class="result">{number(round.out[node] as number)}</b>
      </p>
    </section>
  );
}
