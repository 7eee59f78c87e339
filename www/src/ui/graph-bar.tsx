import { count } from "../format";
import { type BuiltIn, CATALOGUE } from "../graph/catalogue";
import type { Source } from "../graph/graph.worker";
import {
  cancelReading,
  type Loaded,
  layoutShare,
  load,
  loaded,
  readShare,
  refusal,
  setDirected,
  setWeighted,
} from "../state/graph";
import { ColumnChooser } from "./column-chooser";
import { Checkbox, Fault, type Option, optionsOf, Progress, Select } from "./controls";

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

function FilePicker() {
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const file = input.files?.[0];
    if (file) void load(file);
    // Otherwise the same file, once corrected, could not be picked again.
    input.value = "";
  };
  return (
    <label class="file" title="An edge list (CSV, TSV, text), Matrix Market, node-link JSON, GraphML or GEXF">
      Open a file…
      <input type="file" onChange={onChange} />
    </label>
  );
}

/** Chooses the graph, and says what was read. `idle` says that the current view draws on another graph. */
export function GraphBar({ idle }: { idle: boolean }) {
  const [current, refused] = [loaded.value, refusal.value];
  const source = current?.source ?? "florence";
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
        {current && (
          <Checkbox label="Directed" checked={current.graph.directed} onChange={(on) => setDirected(current, on)} />
        )}
        {current?.graph.weights && (
          <Checkbox label="Use weights" checked={current.weighted} onChange={(on) => setWeighted(current, on)} />
        )}
        <p role="status">{current ? <Summary current={current} /> : "Loading the first graph…"}</p>
        {idle && <p class="aside idle">For the first two views: this one has its own graph.</p>}
      </div>
      <Fault>
        {refused && (
          <>
            <strong>{titleOf(refused.source)} could not be read.</strong> {refused.fault}
          </>
        )}
      </Fault>
      {editable?.columns && <ColumnChooser {...editable} columns={editable.columns} refused={refused !== null} />}
      <div class="activity">
        {readShare.value !== null && <Progress label="Reading" share={readShare.value} onCancel={cancelReading} />}
        {layoutShare.value !== null && <Progress label="Laying out" share={layoutShare.value} />}
      </div>
    </section>
  );
}
