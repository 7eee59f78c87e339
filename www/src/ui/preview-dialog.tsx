// Shows the top of a table whose layout is not certain, with the best guess filled in.
import { max, range } from "d3-array";
import { useLayoutEffect, useRef } from "preact/hooks";
import { count } from "../format";
import type { Choices, Layout, Preview } from "../read/types";
import { ask, cancelReading, confirm, type Question, readShare } from "../state/graph";
import { Button } from "./controls";
import { ColumnFields, TableFields } from "./layout-fields";

function roleOf(column: number, { shape, source, target, weight }: Layout): string | undefined {
  if (shape === "matrix") return undefined;
  if (column === source) return "source";
  if (column === target || (shape === "lists" && column > target)) return "target";
  return column === weight && shape === "edges" ? "weight" : "unused";
}

function Rows({ preview: { rows, layout } }: { preview: Preview }) {
  const columns = range(max(rows, ({ cells, role }) => (role === "skipped" ? 1 : cells.length)) ?? 1);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="sheet" tabIndex={0} aria-label="The first rows">
      <table>
        <thead>
          <tr>
            <th scope="col">line</th>
            {columns.map((column) => (
              <th key={column} scope="col" class={roleOf(column, layout)}>
                {roleOf(column, layout) ?? column + 1}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ line, cells, role }) => (
            <tr key={line} class={role}>
              <th scope="row">
                {line} {role !== "data" && <small>{role}</small>}
              </th>
              {role === "skipped" ? (
                <td colSpan={columns.length}>{cells.join(" ")}</td>
              ) : (
                columns.map((column) => (
                  <td key={column} class={roleOf(column, layout)}>
                    {cells[column]}
                  </td>
                ))
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export function PreviewDialog({ question: { file, choices, preview, outcome } }: { question: Question }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current as HTMLDialogElement;
    element.showModal();
    element.querySelector<HTMLElement>(".primary")?.focus();
    // Closing hands the focus back to where it was.
    return () => element.close();
  }, []);
  // Another separator, or a turn, makes other columns, so of the choices so far only the encoding still holds.
  const onChange = (change: Choices): void =>
    void ask(file, {
      ...(change.separator || "turned" in change ? { encoding: choices.encoding } : choices),
      ...change,
    });
  const busy = readShare.value !== null;
  return (
    // biome-ignore lint/a11y/noRedundantRoles: scripts that drive the page find it by this attribute
    <dialog ref={dialog} role="dialog" class="preview" aria-labelledby="preview-title" onCancel={cancelReading}>
      <h2 id="preview-title">Is this how to read {file.name}?</h2>
      {preview.doubts.length > 0 && <p class="about">{preview.doubts.join(" ")} The best guess is filled in.</p>}
      <Rows preview={preview} />
      <fieldset class="fields" aria-label="Columns">
        <ColumnFields preview={preview} onChange={onChange} />
      </fieldset>
      <fieldset class="fields" aria-label="Table">
        <TableFields preview={preview} onChange={onChange} />
      </fieldset>
      <div class="row spread verdict" aria-busy={busy}>
        <p class={"fault" in outcome ? "fault" : "readout"} aria-live="polite">
          {"fault" in outcome
            ? outcome.fault
            : `This gives ${count(outcome.graph.numNodes, "node")} and ${count(outcome.graph.src.length, "edge")}.`}
        </p>
        <span class="field">
          <Button onClick={cancelReading}>Cancel</Button>
          <Button primary disabled={busy || "fault" in outcome} onClick={confirm}>
            Confirm
          </Button>
        </span>
      </div>
    </dialog>
  );
}
