import { signal } from "@preact/signals";
import { range } from "d3-array";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { bodyOf } from "../../compute/snippet";
import { downloadFile } from "../../download";
import { CurrentGraph } from "../../draw/current-graph";
import { neutral, ramp } from "../../draw/palette";
import { clip, number, shapeText } from "../../format";
import type { Loaded } from "../../state/graph";
import { dark } from "../../state/media";
import { accepted, OWN_MODEL, onTrial, rejected, tryFiles } from "../../state/model-files";
import { useKept } from "../../state/use-kept";
import { Code } from "../../ui/code";
import { Button, Fault, type Option, Select } from "../../ui/controls";
import { ExportButton } from "../../ui/exports";
import { pickFiles } from "../../ui/file-drop";
import { NodePicker } from "../../ui/node-picker";
import { Stage } from "../../ui/stage";
import { Inputs } from "./inputs";
import { Costs, Kernels } from "./kernels";
import { LARGEST, Output } from "./output";
import { inWorker, useReport } from "./use-report";

const MAX_COLUMNS_LISTED = 200;
const MAX_VALUES_SHOWN = 6;
const GRADIENT = `linear-gradient(to right, ${range(0, 1.1, 0.25).map(ramp)})`;
const CODE = [bodyOf("loadModel"), bodyOf("runModel"), bodyOf("explainModel")].join("\n");

const takesWeights = signal(false);
export const modelUsesWeights = (): boolean => takesWeights.value;

function valuesOf(output: Output, node: number): string {
  const all = Array.from(output.array.data.slice(0, MAX_VALUES_SHOWN) as ArrayLike<number>, Number);
  const [values, total] = output.perNode
    ? [output.row(node, MAX_VALUES_SHOWN), output.width]
    : [all, output.array.data.length];
  return values.map(number).join(", ") + (total > values.length ? ", …" : "");
}

function Legend({ output, ends }: { output: Output; ends?: number[] }) {
  if (!output.perNode)
    return <span>This output is {shapeText(output.array.shape)}, with no row for each node to colour it by.</span>;
  if (!ends) return <span>Each node shows which of its {output.width} numbers is the largest, counting from 0.</span>;
  return (
    <span>
      {number(ends[0] as number)} <span class="ramp" style={{ background: GRADIENT }} /> {number(ends[1] as number)}
    </span>
  );
}

export function YourModelView({ loaded }: { loaded: Loaded }) {
  const { graph, part } = loaded;
  const [node, setNode] = useKept(part, "your-model/node", part.hubs[0] as number);
  const [seed, setSeed] = useKept(part, "your-model/seed", 1);
  const { last, busy } = useReport(loaded, seed);
  const { job, report, fault } = last ?? {};
  const files = job?.files ?? accepted.value;
  const [chosen, choose] = useKept(files.model ?? OWN_MODEL, "output", { output: 0, column: LARGEST });
  useLayoutEffect(() => {
    takesWeights.value = report?.takesWeights ?? takesWeights.value;
  }, [report]);

  const output = useMemo(() => {
    const found = report?.outputs[chosen.output];
    return found && new Output(...found, graph);
  }, [report, chosen.output]);
  const width = output?.perNode ? output.width : 0;
  const column = width > 1 && chosen.column < width ? chosen.column : 0;
  const grey = neutral(dark.value);
  const { look, ends } = useMemo(
    () => (output && width > 0 ? output.colouring(column) : { look: () => ({ fill: grey }), ends: undefined }),
    [output, column, grey],
  );
  const columns = range(Math.min(width, MAX_COLUMNS_LISTED)).map((each): Option<number> => [each, `Column ${each}`]);
  const refused = rejected.value;

  const figure = (
    <>
      <div class="row">
        <Button primary onClick={pickFiles}>
          Open a model…
        </Button>
        <p class="model-name">{files.model ? clip(files.model.name, 60) : "colouring.onnx, the page's own"}</p>
        {(onTrial.value || files !== OWN_MODEL) && (
          <Button onClick={() => tryFiles(onTrial.value ? accepted.value : OWN_MODEL)}>
            {onTrial.value ? "Cancel" : "Remove my files"}
          </Button>
        )}
      </div>
      <Fault>
        {refused && (
          <>
            <strong>{refused.name} could not be run.</strong> {refused.cause}
          </>
        )}
      </Fault>
      <CurrentGraph
        loaded={loaded}
        label="The graph, coloured by the model's output."
        look={look}
        picked={node}
        onPick={setNode}
      />
      <div class="row transport legend">{output && <Legend output={output} ends={ends} />}</div>
    </>
  );
  return (
    <Stage
      title="Run a model of your own"
      lead={
        files.model
          ? "It runs here in your browser, on the graph chosen above. To give it real inputs, drop a safetensors file that has them under their names."
          : "Drop an .onnx file, with its .data file if it has one. Until then, here is a network that strew has no layer for: from random numbers, it tries to give neighbours different colours."
      }
      busy={busy}
      fault={fault}
      figure={figure}
    >
      {job && report && output && (
        <>
          <div class="row">
            <Select
              label="Output"
              options={report.outputs.map(([name], i) => [i, name] as const)}
              value={chosen.output}
              onChange={(next) => choose({ output: next, column: LARGEST })}
            />
            {width > 1 && (
              <Select
                label="Colour by"
                options={[[LARGEST, "Largest"], ...columns]}
                value={column}
                onChange={(next) => choose({ ...chosen, column: next })}
              />
            )}
          </div>
          <div class="row spread">
            {output.perNode && <NodePicker names={graph.names} picked={node} onPick={setNode} />}
            <p class="readout">{valuesOf(output, node)}</p>
          </div>
          <Inputs report={report} fileName={files.tensors?.name} />
          <div class="row downloads">
            {report.inputs.some(({ origin }) => origin.startsWith("random")) && (
              <Button onClick={() => setSeed(seed + 1)}>New numbers</Button>
            )}
            <ExportButton
              run={async () => downloadFile("strew-inputs.safetensors", await inWorker((api) => api.inputsFile(job)))}
            >
              Download the inputs
            </ExportButton>
          </div>
          <Costs report={report} />
          <Kernels report={report} />
          <Code title="The code that did it" code={CODE} />
          <ExportButton run={() => output.download()}>Download as CSV</ExportButton>
        </>
      )}
    </Stage>
  );
}
