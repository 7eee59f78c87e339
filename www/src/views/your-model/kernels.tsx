// What `explain` reports, and what fusion saves.
import type { Step } from "strew";
import { bytes, count, milliseconds, shapeText } from "../../format";
import type { Cost, Report } from "../../onnx/job";

const MAX_DRAWN = 200;
const MEASURES: [title: string, of: (cost: Cost) => string][] = [
  ["Kernels", ({ steps }) => steps?.length.toLocaleString("en-US") ?? "unknown"],
  ["Time of a run", ({ ms }) => milliseconds(ms)],
  ["Peak memory", ({ peakBytes }) => bytes(peakBytes)],
];

export function Costs({ report: { fused, unfused } }: { report: Report }) {
  return (
    <div class="working costs">
      <table aria-label="Cost of a run">
        <thead>
          <tr>
            <td />
            <th scope="col">Fused</th>
            <th scope="col">
              <code>fuse: false</code>
            </th>
          </tr>
        </thead>
        <tbody>
          {MEASURES.map(([title, of]) => (
            <tr key={title}>
              <th scope="row">{title}</th>
              <td class="fused">{of(fused)}</td>
              <td class="unfused">{typeof unfused === "string" ? "failed" : of(unfused)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {typeof unfused === "string" && <p class="aside">Without fusion: {unfused}</p>}
    </div>
  );
}

function Kernel({ step: { kernel, ops, shapes } }: { step: Step }) {
  return (
    <li class={ops.length > 1 ? "several" : undefined} title={`${kernel} writes ${shapes.map(shapeText).join(", ")}`}>
      {(ops.length > 0 ? ops : [kernel]).map((op) => (
        <code key={op}>{op}</code>
      ))}
    </li>
  );
}

export function Kernels({ report: { fused, unfused } }: { report: Report }) {
  const [steps, apart] = [fused.steps, typeof unfused === "string" ? undefined : unfused.steps];
  if (!steps) return <p class="about">A size in this model depends on its numbers, so its kernels cannot be listed.</p>;
  return (
    <figure class="kernels">
      <figcaption>
        <b>
          {apart ? count(apart.length, "op") : "The ops"} in {count(steps.length, "kernel")}.
        </b>{" "}
        Each box is a kernel, with the kinds of op that it does. Ops that share a box need no array between them.
      </figcaption>
      <ol>
        {steps.slice(0, MAX_DRAWN).map((step, i) => (
          <Kernel key={i} step={step} />
        ))}
      </ol>
      {steps.length > MAX_DRAWN && <p class="aside">and {count(steps.length - MAX_DRAWN, "more kernel")}</p>}
    </figure>
  );
}
