import { useEffect } from "preact/hooks";
import known from "../../../model/labelled.json";
import type { ModelName, Prediction } from "../../compute/model";
import { bodyOf, graphLines, printing, program } from "../../compute/snippet";
import { downloadCsv } from "../../download";
import { GraphView } from "../../draw/graph-view";
import { labelColour, labelTint, neutral } from "../../draw/palette";
import type { NodeLook, Scene } from "../../draw/scene";
import { count, messageOf, percent } from "../../format";
import { without } from "../../graph/arcs";
import type { Club } from "../../graph/graph.worker";
import type { Edges } from "../../graph/types";
import { spawnGraphWorker } from "../../state/graph";
import { dark } from "../../state/media";
import { useComputed } from "../../state/use-computed";
import { useKept } from "../../state/use-kept";
import { Code } from "../../ui/code";
import { Button, Fault, optionsOf, Segmented, Swatch } from "../../ui/controls";
import { ExportButton } from "../../ui/exports";
import { NodePicker } from "../../ui/node-picker";
import { Stage } from "../../ui/stage";
import { CutLines, TieButtons, toggled } from "../../ui/ties";
import { Embedding } from "./embedding";
import { SIDES, verdictOn } from "./sides";

const MODELS: Record<ModelName, { title: string; layer: string }> = {
  gcn: { title: "GCN", layer: "gcnConv(engine, weights, name)" },
  gat: { title: "GAT", layer: "gatConv(engine, weights, name, { concat: false })" },
};
const LAYERS = ["Layer 1", "Layer 2", "Layer 3: scores"];
/** A member with friends on both sides. */
const FIRST_PICK = 2;

function codeFor(model: ModelName): string {
  return [
    "const weights = readSafetensors(bytes); // from PyG",
    'const [conv1, conv2, conv3] = ["conv1", "conv2", "conv3"]',
    `  .map((name) => ${MODELS[model].layer});`,
    bodyOf("classify"),
  ].join("\n");
}

function programFor(model: ModelName, edges: Edges, { file }: Prediction): string {
  const bytes = `const bytes = Uint8Array.from(atob("${btoa(String.fromCharCode(...file))}"), (c) => c.charCodeAt(0));`;
  const given = `const known = ${JSON.stringify(known)};`;
  const lines = [...graphLines(edges), bytes, given, bodyOf("knownSides"), "", codeFor(model), "", printing("chances")];
  return program([`import { ${model}Conv, readSafetensors } from "strew/nn";`], lines);
}

function download({ graph, sides }: Club, model: ModelName, prediction: Prediction): void {
  const verdicts = sides.map((_, member) => verdictOn(prediction, member));
  downloadCsv(`strew-karate-${model}.csv`, graph, [
    ["predicted", verdicts.map(({ side }) => SIDES[side])],
    ["probability", verdicts.map(({ chance }) => chance)],
    ["joined", sides.map((side) => SIDES[side] as string)],
  ]);
}

function Misses({ scene, members }: { scene: Scene; members: number[] }) {
  const offset = scene.radius * 0.7 + 5;
  return (
    <g class="misses">
      {members.map((member) => {
        const { x = 0, y = 0 } = scene.at(member) ?? {};
        return (
          <g key={member} transform={`translate(${x + offset} ${y - offset})`}>
            <circle r={7} />
            <path d="M-3 -3l6 6M3 -3l-6 6" />
          </g>
        );
      })}
    </g>
  );
}

function ClubView({ club }: { club: Club }) {
  const { graph, sides } = club;
  const [model, setModel] = useKept<ModelName>(club, "model", "gcn");
  const [member, setMember] = useKept(club, "member", FIRST_PICK);
  const [cut, setCut] = useKept<ReadonlySet<number>>(club, "cut", new Set());
  const {
    value: prediction,
    busy,
    fault,
  } = useComputed((api) => api.predict(model, without(graph, cut)), [model, cut]);

  const ties = { graph, cut, onToggle: (edges: number[]) => setCut(toggled(cut, edges)) };
  const isDark = dark.value;
  const look = (node: number): NodeLook => {
    const verdict = prediction && verdictOn(prediction, node);
    const fill = verdict ? labelTint(verdict.side, 2 * verdict.chance - 1, isDark) : neutral(isDark);
    return { fill, text: graph.names[node], ring: known.members.includes(node) };
  };
  const misses = prediction ? [...sides.keys()].filter((node) => verdictOn(prediction, node).side !== sides[node]) : [];
  const verdict = prediction && verdictOn(prediction, member);

  const figure = (
    <>
      <GraphView
        part={club.part}
        positions={club.positions}
        edges="undirected"
        label="The karate club, coloured by predicted side."
        look={look}
        picked={member}
        onPick={setMember}
        onLine={ties.onToggle}
        under={(scene) => <CutLines graph={graph} cut={cut} scene={scene} />}
        over={(scene) => <Misses scene={scene} members={misses} />}
      />
      <div class="row transport legend">
        {SIDES.map((side, i) => (
          <span key={side}>
            <Swatch colour={labelColour(i)} /> with the {side}
          </span>
        ))}
        <span>
          <span class="swatch ringed" /> side is given
        </span>
        <span>✕ predicted wrongly</span>
        <span>Data: Zachary (1977)</span>
      </div>
    </>
  );
  return (
    <Stage
      title="Who joins which side when the club splits?"
      lead={`A real karate club broke in two. A network is told the side of ${known.members.length} members, and nothing about the others but their friendships. Click a friendship to cut it.`}
      busy={busy}
      fault={fault}
      choice={
        <div class="row spread">
          <Segmented label="Model" options={optionsOf(MODELS)} value={model} onChange={setModel} />
          <p class="score" aria-live="polite">
            <b>{prediction ? sides.length - misses.length : "…"}</b> of {sides.length} right
          </p>
          <Button disabled={cut.size === 0} onClick={() => setCut(new Set())}>
            Restore {cut.size > 0 ? count(cut.size, "tie") : "ties"}
          </Button>
        </div>
      }
      figure={figure}
    >
      <div class="row spread">
        <NodePicker label="Member" names={graph.names} picked={member} onPick={setMember} />
        <p class="readout" aria-live="polite">
          {verdict &&
            `predicts ${SIDES[verdict.side]}, ${percent(verdict.chance)}; truly ${SIDES[sides[member] as number]}`}
        </p>
      </div>
      <TieButtons {...ties} member={member} noun="tie" />
      {prediction && (
        <>
          <div class="embeddings">
            {prediction.embeddings.map((values, layer) => (
              <Embedding
                key={layer}
                title={LAYERS[layer] as string}
                values={values}
                sides={sides}
                picked={member}
                scores={layer === 2}
              />
            ))}
          </div>
          <p class="about">
            Each layer gives every member two numbers. Layer by layer, those who joined the instructor (circles) and the
            officer (squares) move apart; the dashed line decides.
          </p>
          <Code
            title="The code that did it"
            code={codeFor(model)}
            expand={() => programFor(model, without(graph, cut), prediction)}
          />
          <ExportButton run={() => download(club, model, prediction)}>Download as CSV</ExportButton>
        </>
      )}
    </Stage>
  );
}

export function ModelView() {
  const [club, setClub] = useKept<Club | { fault: string } | null>(ModelView, "club", null);
  useEffect(() => {
    if (club && !("fault" in club)) return;
    const worker = spawnGraphWorker();
    worker
      .call((api) => api.club())
      .then(setClub, (error: unknown) => setClub({ fault: messageOf(error) }))
      .finally(worker.stop);
    return worker.stop;
  }, []);
  if (!club) return null;
  return "fault" in club ? <Fault>{club.fault}</Fault> : <ClubView club={club} />;
}
