import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Frame, ManyRoundsQuery } from "../../compute/many-rounds";
import { CONVERGED, LABELS, type Process, ROUNDS } from "../../compute/processes";
import { bodyOf } from "../../compute/snippet";
import { type Column, downloadCsv } from "../../download";
import { CurrentGraph } from "../../draw/current-graph";
import { neutral, ramp } from "../../draw/palette";
import { number } from "../../format";
import { firstPaint } from "../../graph/busiest";
import type { NamedGraph } from "../../graph/types";
import { compute } from "../../state/engine";
import type { Loaded } from "../../state/graph";
import { dark, reducedMotion } from "../../state/media";
import { useComputed } from "../../state/use-computed";
import { useKept } from "../../state/use-kept";
import { useTicker } from "../../state/use-ticker";
import { BRUSHES, toggledPaint } from "../../ui/brushes";
import { Code } from "../../ui/code";
import { Button, optionsOf, PlayButton, Segmented } from "../../ui/controls";
import { ExportButton } from "../../ui/exports";
import { NodePicker } from "../../ui/node-picker";
import { Plot } from "../../ui/plot";
import { Stage } from "../../ui/stage";
import { type Bar, nodesBar, Standings, tallyBars } from "../../ui/standings";
import { lookOf } from "./looks";
import { roundsProgram } from "./program";
import { PROCESSES } from "./wording";

const process = signal<Process>("spread");
export const processUsesWeights = (): boolean => process.value === "pagerank";

/** The nodes of the highest rank, or how many nodes each label holds. */
function barsOf({ tally, leaders = [] }: Frame, names: string[], isDark: boolean): Bar[] {
  if (tally) return [...tallyBars(tally.subarray(1)), nodesBar("No label", tally[0] as number, neutral(isDark))];
  return leaders.map(({ node, value }) => ({ name: names[node] ?? "", value, text: number(value), colour: ramp(0.8) }));
}

function readout({ values, labels }: Frame, slot: number, noun: string): string {
  const value = values[slot];
  if (value === undefined) return "not drawn: see the CSV";
  if (!labels) return `${noun} ${number(value)}`;
  const label = LABELS[(labels[slot] as number) - 1];
  return label ? `label ${label}, ${noun} ${number(value)}` : "no label yet";
}

/** PageRank is its converged ranks, so those come before the round's own. */
async function download(query: ManyRoundsQuery, round: number, graph: NamedGraph): Promise<void> {
  const frameAt = (at: number): Promise<Frame> => compute.call((api) => api.wholeFrame(query, at));
  const { values, labels } = await frameAt(round);
  if (query.process === "pagerank") {
    const ranks = (await frameAt(CONVERGED)).values;
    return downloadCsv("strew-pagerank.csv", graph, [
      ["rank", ranks],
      [`after round ${round}`, values],
    ]);
  }
  const columns: Column[] = [[PROCESSES[query.process].value, values]];
  if (labels) columns.unshift(["label", Array.from(labels, (label) => LABELS[label - 1] ?? "")]);
  downloadCsv(`strew-${query.process}-round-${round}.csv`, graph, columns);
}

export function ManyRoundsView({ loaded }: { loaded: Loaded }) {
  const { graph, part } = loaded;
  const [node, setNode] = useKept(part, "many-rounds/node", part.hubs[0] as number);
  const [paint, setPaint] = useKept(part, "many-rounds/paint", () => firstPaint(part, graph.directed));
  const [brush, setBrush] = useKept<number>(part, "many-rounds/brush", LABELS.length);
  const [round, setRound] = useKept(part, "many-rounds/round", 0);
  const [wantsPlay, setPlaying] = useKept(part, "many-rounds/wantsPlay", !reducedMotion.value);

  const query = { process: process.value, paint };
  const {
    value: run,
    busy,
    fault,
  } = useComputed((api) => api.manyRounds(query, part.nodes), [loaded, query.process, paint]);
  const playing = wantsPlay && round < ROUNDS;
  // Most happens in the first rounds, so they get longer.
  useTicker(playing && !busy, round, round < 5 ? 900 : 300, () => setRound(round + 1));
  const frame = run?.frames[round];
  const look = useMemo(() => lookOf(run, frame, part, dark.value), [run, frame, part, dark.value]);
  const painting = query.process === "spread";

  const replay = (): void => {
    if (wantsPlay) setRound(0);
  };
  const togglePaint = (target: number): void => {
    setPaint(toggledPaint(paint, target, brush));
    replay();
  };
  const play = (on: boolean): void => {
    if (on && round === ROUNDS) setRound(0);
    setPlaying(on);
  };
  const scrub = (to: number): void => {
    setPlaying(false);
    setRound(to);
  };
  const choose = (next: Process): void => {
    process.value = next;
    replay();
  };

  const figure = (
    <>
      <CurrentGraph
        loaded={loaded}
        label={painting ? "The graph. Enter paints the picked node." : "The graph, coloured by each node's value."}
        look={look}
        picked={node}
        featured={painting ? [...paint.keys()] : frame?.leaders?.map((leader) => leader.node)}
        onPick={setNode}
        onActivate={painting ? togglePaint : undefined}
      />
      <div class="row transport">
        <PlayButton playing={playing} onChange={play} />
        <input
          type="range"
          aria-label="Round"
          min={0}
          max={ROUNDS}
          value={round}
          onInput={(event) => scrub(event.currentTarget.valueAsNumber)}
        />
        <p class="round">Round {round}</p>
      </div>
    </>
  );
  return (
    <Stage
      title="Repeat it, and news travels"
      lead={`Each round carries information one edge further. ${painting ? "Click nodes to paint them, and watch the labels compete." : "Drag the slider to go back and forth, and click a node to follow it."}`}
      busy={busy}
      onExport={() => setPlaying(false)}
      fault={fault}
      choice={<Segmented label="Process" options={optionsOf(PROCESSES)} value={query.process} onChange={choose} />}
      figure={figure}
    >
      {painting && (
        <div class="row spread">
          <Segmented label="Label to paint" options={BRUSHES} value={brush} onChange={setBrush} />
          <span class="field">
            <Button onClick={() => togglePaint(node)}>
              {paint.get(node) === brush ? "Unpaint node" : "Paint node"}
            </Button>
            <Button onClick={() => setPaint(new Map())}>Clear</Button>
          </span>
        </div>
      )}
      {run && frame && (
        <>
          <div class="row spread">
            <NodePicker names={graph.names} picked={node} onPick={setNode} />
            <p class="readout">{readout(frame, part.slotOf[node] as number, PROCESSES[run.process].value)}</p>
          </div>
          <p class="about">{PROCESSES[query.process].about}</p>
          <Plot
            unit="round"
            title={PROCESSES[run.process].measure}
            values={run.frames.map(({ measure }) => measure)}
            at={round}
          />
          {run.process !== "blur" && (
            <Standings
              label={frame.tally ? "Nodes for each label" : "Highest ranks"}
              bars={barsOf(frame, graph.names, dark.value)}
            />
          )}
          <Code
            title="The code for each round"
            code={bodyOf(run.process)}
            expand={() => roundsProgram(loaded, run, round)}
          />
          <ExportButton run={() => download(query, round, graph)}>Download as CSV</ExportButton>
        </>
      )}
    </Stage>
  );
}
