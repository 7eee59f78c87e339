import { count } from "../format";
import { type BuiltIn, CATALOGUE, FIRST_GRAPH } from "../graph/catalogue";
import type { Source } from "../graph/graph.worker";
import type { Choices } from "../read/types";
import {
  ask,
  cancelReading,
  type Loaded,
  layoutShare,
  load,
  loaded,
  question,
  type Refusal,
  readShare,
  refusal,
  setDirected,
  setWeighted,
} from "../state/graph";

import { Button, Checkbox, Fault, type Option, optionsOf, Progress, Select } from "./controls";
import { FilePicker } from "./file-drop";
import { ColumnFields, EncodingField } from "./layout-fields";
import { PreviewDialog } from "./preview-dialog";

function titleOf(source: Source): string {
  return typeof source === "string" ? CATALOGUE[source].title : source.name;
}

function Summary({ current: { graph, part, source, how, notes } }: { current: Loaded }) {
  const partial = part.src.length < graph.src.length || part.nodes.length < graph.numNodes;
  return (
    <>
      <strong>
        {count(graph.numNodes, "node")}, {count(graph.src.length, "edge")}
      </strong>
      {typeof source === "string"
        ? `. ${CATALOGUE[source].credit}`
        : ` in ${source.name}. ${[how, ...notes].join(" ")}`}
      {partial && (
        <em>
          {" "}
          Computed whole, but drawn in part: {part.src.length.toLocaleString("en-US")} of the edges, starting from the
          best-connected node.
        </em>
      )}
    </>
  );
}

/** Corrects how a table was understood. Each change reads the file again. */
function Corrections({ table }: { table: Loaded | Refusal }) {
  const { source: file, preview } = table;
  if (!(file instanceof File)) return null;
  const encoding = "garbled" in table && table.garbled && (
    <EncodingField encoding={table.choices.encoding} onChange={(change) => load(file, change)} />
  );
  if (!preview) return encoding || null;
  // A change of columns is no reason to undo the user's choice of direction.
  const choices = "graph" in table ? { ...table.choices, directed: table.graph.directed } : table.choices;
  const reread = (change: Choices): void => void load(file, { ...choices, ...change });
  const { source, target } = preview.layout;
  return (
    <fieldset class="row columns" aria-label="Columns">
      {encoding}
      <ColumnFields preview={preview} onChange={reread} />
      {"fault" in table && <Button onClick={() => reread({ source, target })}>Read with these columns</Button>}
      <Button onClick={() => ask(file, choices)}>Preview…</Button>
    </fieldset>
  );
}

/** Chooses the graph, and says what was read. `idle` says that the current view draws on another graph. */
export function GraphBar({ idle, usesWeights }: { idle: boolean; usesWeights: boolean }) {
  const [current, refused] = [loaded.value, refusal.value];
  const source = current?.source ?? FIRST_GRAPH;
  const options: Option<BuiltIn | "file">[] = optionsOf(CATALOGUE);
  if (source instanceof File) options.push(["file", source.name]);
  const editable = refused ?? current;
  return (
    <section class="graph-bar" aria-label="Data">
      <div class="row">
        <Select
          label="Graph"
          options={options}
          value={source instanceof File ? "file" : source}
          onChange={(choice) => choice === "file" || load(choice)}
        />
        <FilePicker />
        {current && !idle && (
          <Checkbox label="Directed" checked={current.graph.directed} onChange={(on) => setDirected(current, on)} />
        )}
        {usesWeights && current?.graph.weights && (
          <Checkbox label="Use weights" checked={current.weighted} onChange={(on) => setWeighted(current, on)} />
        )}
        <p role="status">{current ? <Summary current={current} /> : "Loading the first graph…"}</p>
        {idle && <p class="aside idle">This view has data of its own.</p>}
      </div>
      <Fault>
        {refused && (
          <>
            <strong>{titleOf(refused.source)} could not be read.</strong> {refused.fault}
          </>
        )}
      </Fault>
      {question.value ? <PreviewDialog question={question.value} /> : editable && <Corrections table={editable} />}
      <div class="activity">
        {readShare.value !== null && !question.value && (
          <Progress label="Reading" share={readShare.value} onCancel={cancelReading} />
        )}
        {layoutShare.value !== null && <Progress label="Laying out" share={layoutShare.value} />}
      </div>
    </section>
  );
}
