import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { OneRound, Rule } from "../../compute/one-round";
import { bodyOf, graphLines, list, printing, program } from "../../compute/snippet";
import { downloadCsv } from "../../download";
import { CurrentGraph } from "../../draw/current-graph";
import { featureColour, neutral } from "../../draw/palette";
import type { NodeLook } from "../../draw/scene";
import { clip, count, number } from "../../format";
import { busiest } from "../../graph/busiest";
import type { Loaded } from "../../state/graph";
import { dark, reducedMotion } from "../../state/media";
import { useComputed } from "../../state/use-computed";
import { useKept } from "../../state/use-kept";
import { useTicker } from "../../state/use-ticker";
import { Code } from "../../ui/code";
import { Button, optionsOf, PlayButton, Segmented } from "../../ui/controls";
import { ExportButton } from "../../ui/exports";
import { NodePicker } from "../../ui/node-picker";
import { Stage } from "../../ui/stage";
import { MessageEdges, MessageTokens } from "./messages";
import { tagsOf } from "./routes";
import { RULES, STEPS, type Step } from "./rules";
import { Working } from "./working";

const STEP_MS = 2000;
const STEP_OPTIONS = [
  ["gather", "1 Gather"],
  ["message", "2 Message"],
  ["reduce", "3 Reduce"],
] as const;

const rule = signal<Rule>("sum");
export const ruleUsesWeights = (): boolean => rule.value !== "attention";

function narrate(step: Step, round: OneRound, name: string): string {
  const { numMessages, messages } = round;
  if (step === "gather") return `${name} reads a number along each of its ${count(numMessages, "incoming edge")}.`;
  if (step === "reduce") {
    return `The messages are ${RULES[round.rule].reduced}: ${name} becomes ${number(round.out[round.node] as number)}.`;
  }
  return messages[0]?.weight === undefined
    ? "Each number travels along its edge as a message."
    : "Each number is multiplied by its edge's weight, drawn as the edge's width.";
}

function useLook(round: OneRound | undefined, reduced: boolean): (node: number) => NodeLook {
  const grey = neutral(dark.value);
  return useMemo(() => {
    if (!round) return () => ({ fill: grey });
    const involved = new Set([round.node, ...round.messages.map(({ from }) => from)]);
    return (node) => {
      const value = (reduced && node === round.node ? round.out : round.features)[node] as number;
      return { fill: featureColour(value), text: number(value), faded: !involved.has(node) };
    };
  }, [round, reduced, grey]);
}

export function OneRoundView({ loaded }: { loaded: Loaded }) {
  const { graph, part, weighted } = loaded;
  const [node, setNode] = useKept(part, "one-round/node", () => busiest(part, graph.directed, "dst")[0] as number);
  const [seed, setSeed] = useKept(part, "one-round/seed", 1);
  const [playing, setPlaying] = useKept(part, "one-round/playing", !reducedMotion.value);
  const [step, setStep] = useKept<Step>(part, "one-round/step", playing ? "gather" : "message");

  const query = { rule: rule.value, seed, node };
  const { value: round, busy, fault } = useComputed((api) => api.oneRound(query), [loaded, query.rule, seed, node]);
  const at = STEPS.indexOf(step);
  useTicker(playing && !busy, at, STEP_MS, () => setStep(STEPS[(at + 1) % STEPS.length] as Step));
  const look = useLook(round, step === "reduce");

  const pick = (next: number): void => {
    setNode(next);
    if (playing) setStep("gather");
  };
  const showStep = (next: Step): void => {
    setPlaying(false);
    setStep(next);
  };
  const download = ({ rule: used, features, out }: OneRound): void =>
    downloadCsv(`strew-${used}.csv`, graph, [
      ["feature", features],
      [used, out],
    ]);

  const figure = (
    <>
      <CurrentGraph
        loaded={loaded}
        label="The graph, with messages travelling to the picked node."
        look={look}
        picked={node}
        featured={round?.messages.slice(0, 30).map(({ from }) => from)}
        onPick={pick}
        taken={(scene) => (round ? tagsOf(scene, round).flatMap(({ sent }) => sent ?? []) : [])}
        under={(scene) => round && <MessageEdges scene={scene} round={round} />}
        over={(scene) => round && <MessageTokens scene={scene} round={round} step={step} />}
      />
      <div class="row transport">
        <PlayButton playing={playing} onChange={setPlaying} />
        <Segmented label="Step" options={STEP_OPTIONS} value={step} onChange={showStep} />
        <p class="caption">{round && narrate(step, round, clip(graph.names[round.node] as string, 30))}</p>
      </div>
    </>
  );
  return (
    <Stage
      title="Every node listens to its neighbours"
      lead="Each node holds a number, its feature. In one round it collects its neighbours' numbers and reduces them to one. That is the heart of a graph neural network. Click any node."
      busy={busy}
      fault={fault}
      choice={
        <Segmented
          label="Aggregation"
          options={optionsOf(RULES)}
          value={rule.value}
          onChange={(next) => (rule.value = next)}
        />
      }
      figure={figure}
    >
      <div class="row spread">
        <NodePicker names={graph.names} picked={node} onPick={pick} />
        <Button onClick={() => setSeed(seed + 1)}>New numbers</Button>
      </div>
      <p class="about">{RULES[rule.value].about}</p>
      {part.slotOf[node] === -1 && <p class="aside">This node is outside the part that is drawn.</p>}
      {round && (
        <>
          <Working round={round} names={graph.names} step={step} />
          <Code
            title="The code that did it"
            code={bodyOf(round.rule)}
            expand={(code) =>
              program(
                [],
                [
                  ...graphLines(graph, weighted),
                  `const x = engine.tensor(${list(round.features)});`,
                  "",
                  code,
                  "",
                  printing("out"),
                ],
              )
            }
          />
          <ExportButton run={() => download(round)}>Download as CSV</ExportButton>
        </>
      )}
    </Stage>
  );
}
