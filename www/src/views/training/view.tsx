import { signal } from "@preact/signals";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { LABELS } from "../../compute/processes";
import { downloadCsv, downloadFile } from "../../download";
import { CurrentGraph } from "../../draw/current-graph";
import { labelTint, neutral } from "../../draw/palette";
import type { NodeLook } from "../../draw/scene";
import { count, percent } from "../../format";
import { firstPaint } from "../../graph/busiest";
import type { NamedGraph } from "../../graph/types";
import { backendChoice, compute } from "../../state/engine";
import type { Loaded } from "../../state/graph";
import { dark } from "../../state/media";
import { useComputed } from "../../state/use-computed";
import { useKept } from "../../state/use-kept";
import { useTicker } from "../../state/use-ticker";
import type { ModelKind, TrainingFrame, TrainingQuery } from "../../train/settings";
import { BRUSHES, toggledPaint } from "../../ui/brushes";
import { Code } from "../../ui/code";
import { Button, type Option, optionsOf, PlayButton, Segmented, Select } from "../../ui/controls";
import { ExportButton } from "../../ui/exports";
import { NodePicker } from "../../ui/node-picker";
import { Plot } from "../../ui/plot";
import { Stage } from "../../ui/stage";
import { Standings, tallyBars } from "../../ui/standings";
import { CutLines, TieButtons, toggled } from "../../ui/ties";
import { EmbeddingMap } from "./embedding-map";
import { fileNames, MODELS, pythonCode, strewCode, strewProgram } from "./programs";

const SCISSORS = 0;
const TOOLS: Option<number>[] = [...BRUSHES, [SCISSORS, "Cut edges"]];
const RATES = [0.001, 0.003, 0.01, 0.03].map((rate) => [rate, String(rate)] as const);
const LANGUAGES = [
  ["strew", "strew"],
  ["python", "PyG"],
] as const;
const STEP_MS = 30;
/** Play pauses at each multiple of this. */
const STEPS_PER_RUN = 200;

const model = signal<ModelKind>("gcn");

function lookOf(frame: TrainingFrame | undefined, paint: Map<number, number>, { part }: Loaded, isDark: boolean) {
  return (node: number): NodeLook => {
    const [slot, painted] = [part.slotOf[node] as number, paint.get(node)];
    if (painted) return { fill: labelTint(painted - 1, 1, isDark), text: LABELS[painted - 1], ring: true };
    const label = frame?.labels[slot];
    if (label === undefined) return { fill: neutral(isDark) };
    // A probability of a third is no better than chance.
    const strength = 1.5 * (frame?.chances[slot] as number) - 0.5;
    return { fill: labelTint(label, strength, isDark), text: strength > 0.25 ? LABELS[label] : undefined };
  };
}

async function download(
  what: "predictions" | "weights" | "inputs",
  query: TrainingQuery,
  graph: NamedGraph,
): Promise<void> {
  const fileName = fileNames(query.model)[what];
  if (what !== "predictions") return downloadFile(fileName, await compute.call((api) => api.trainedFile(query, what)));
  const { labels, chances, places } = await compute.call((api) => api.predictions(query));
  downloadCsv(fileName, graph, [
    ["predicted", Array.from(labels, (label) => LABELS[label] ?? "")],
    ["probability", chances],
    ["painted", graph.names.map((_, node) => LABELS[(query.paint.get(node) ?? 0) - 1] ?? "")],
    ["x", places.filter((_, i) => i % 2 === 0)],
    ["y", places.filter((_, i) => i % 2 === 1)],
  ]);
}

export function TrainingView({ loaded }: { loaded: Loaded }) {
  const { graph, part } = loaded;
  const [node, setNode] = useKept(part, "training/node", part.hubs[0] as number);
  const [paint, setPaint] = useKept(part, "training/paint", () => firstPaint(part, graph.directed));
  const [cut, setCut] = useKept(part, "training/cut", new Set<number>());
  const [tool, setTool] = useKept<number>(part, "training/tool", LABELS.length);
  const [lr, setLr] = useKept(part, "training/lr", 0.003);
  const [seed, setSeed] = useKept(part, "training/seed", 0);
  // An object, so that asking for the same step of a new model is a new request.
  const [wanted, setWanted] = useKept(part, "training/wanted", { step: 0 });
  const [wantsPlay, setPlaying] = useState(false);
  const [language, setLanguage] = useKept<"strew" | "python">(part, "training/language", "strew");

  const query: TrainingQuery = { model: model.value, seed, lr, paint, cut, step: wanted.step };
  const settings = useMemo(() => ({}), [loaded, query.model, seed, paint, cut, backendChoice.value]);
  const computed = useComputed(
    async (api) => ({ ...(await api.train(query, part.nodes)), settings }),
    [settings, wanted],
  );
  const { value: frame, busy, fault } = computed;
  // While the next step is taken, the last one is still true to the number that it is shown with.
  const onlySteps = frame?.settings === settings;
  const step = (frame?.losses.length ?? 1) - 1;
  const canStep = frame !== undefined && paint.size > 0;
  const playing = wantsPlay && canStep;
  // A new back end starts again, and the step that is wanted must follow.
  useLayoutEffect(() => {
    if (!busy && frame && wanted.step !== step) setWanted({ step });
  });
  const advance = (): void => {
    setWanted({ step: step + 1 });
    if ((step + 1) % STEPS_PER_RUN === 0) setPlaying(false);
  };
  useTicker(playing && !busy, step, STEP_MS, advance);
  const look = useMemo(() => lookOf(frame, paint, loaded, dark.value), [frame, paint, loaded, dark.value]);

  const restart = (): void => setWanted({ step: 0 });
  const chooseModel = (next: ModelKind): void => {
    model.value = next;
    restart();
  };
  const reset = (): void => {
    setSeed(seed + 1);
    restart();
  };
  const togglePaint = (target: number): void => setPaint(toggledPaint(paint, target, tool));
  const ties = { graph, cut, onToggle: (edges: number[]) => setCut(toggled(cut, edges)) };
  const slot = part.slotOf[node] as number;
  const label = LABELS[frame?.labels[slot] ?? -1];
  const cutting = tool === SCISSORS;

  const figure = (
    <>
      <div class="row">
        <span class="aside">{cutting ? "Click an edge" : "Click a node"}</span>
        <Segmented label="Tool" options={TOOLS} value={tool} onChange={setTool} />
        <Button disabled={paint.size === 0} onClick={() => setPaint(new Map())}>
          Clear paint
        </Button>
        <Button disabled={cut.size === 0} onClick={() => setCut(new Set())}>
          Restore {cut.size > 0 ? count(cut.size, "edge") : "edges"}
        </Button>
      </div>
      <CurrentGraph
        loaded={loaded}
        label="The graph, coloured by predicted label. Enter paints the picked node."
        look={look}
        picked={node}
        featured={[...paint.keys()]}
        onPick={setNode}
        onActivate={cutting ? undefined : togglePaint}
        onLine={cutting ? ties.onToggle : undefined}
        under={(scene) => <CutLines graph={graph} cut={cut} scene={scene} />}
      />
      <div class="row transport">
        <PlayButton primary playing={playing} disabled={!canStep} onChange={setPlaying} />
        <Button disabled={!canStep} onClick={advance}>
          Step
        </Button>
        <Button onClick={reset}>Reset</Button>
        <p class="round step">Step {step}</p>
        <p class="aside">
          {paint.size === 0
            ? "Paint a node to give the network something to learn."
            : `It learns from the ${count(paint.size, "ringed node")}.`}
        </p>
      </div>
    </>
  );
  return (
    <Stage
      title="Teach a network with a few labels"
      lead="Paint some nodes and press Play. The network trains here in your browser, and labels every other node from the edges alone."
      busy={busy && !playing}
      stale={busy && !onlySteps}
      onExport={() => setPlaying(false)}
      fault={fault}
      choice={
        <div class="row spread">
          <Segmented label="Model" options={optionsOf(MODELS)} value={query.model} onChange={chooseModel} />
          <Select label="Learning rate" options={RATES} value={lr} onChange={setLr} />
        </div>
      }
      figure={figure}
    >
      {frame && (
        <>
          <div class="row spread">
            <NodePicker names={graph.names} picked={node} onPick={setNode} />
            <p class="readout">
              {label ? `predicts ${label}, ${percent(frame.chances[slot] as number)}` : "not drawn: see the CSV"}
            </p>
            {!cutting && (
              <Button onClick={() => togglePaint(node)}>
                {paint.get(node) === tool ? "Unpaint node" : "Paint node"}
              </Button>
            )}
          </div>
          {cutting && <TieButtons {...ties} member={node} noun="edge" />}
          <p class="about">{MODELS[query.model].about} Its place in the embedding decides its label.</p>
          <div class="progress-charts">
            <div>
              <Plot title="Loss" unit="step" width={240} values={frame.losses} at={step} span={STEPS_PER_RUN / 4} />
              <Standings label="Nodes for each label" bars={tallyBars(frame.tally)} />
            </div>
            <EmbeddingMap
              frame={frame}
              painted={[...paint]
                .map(([each, its]): [number, number] => [part.slotOf[each] as number, its])
                .filter(([at]) => at >= 0)}
              picked={slot}
            />
          </div>
          <fieldset class="row downloads" aria-label="Downloads">
            <span class="aside">Download</span>
            <ExportButton run={() => download("predictions", query, graph)}>Predictions as CSV</ExportButton>
            <ExportButton run={() => download("weights", query, graph)}>Weights</ExportButton>
            <ExportButton run={() => download("inputs", query, graph)}>Inputs</ExportButton>
          </fieldset>
          <Code
            title={language === "strew" ? "The code that trains it" : "Load the downloads"}
            code={language === "strew" ? strewCode(frame.model) : pythonCode(frame.model)}
            expand={language === "strew" ? () => strewProgram(query, graph, query.step) : undefined}
          >
            <Segmented label="Language" options={LANGUAGES} value={language} onChange={setLanguage} />
          </Code>
        </>
      )}
    </Stage>
  );
}
