import { signal } from "@preact/signals";
import { proxy } from "comlink";
import { useEffect, useRef, useState } from "preact/hooks";
import { bodyOf, program } from "../../compute/snippet";
import { count, messageOf } from "../../format";
import { EDGES_PER_NODE, MAX_ROWS, type RaceSize } from "../../race/problem";
import type { RaceApi } from "../../race/race.worker";
import type { RaceResults } from "../../race/results";
import { type Spawned, spawn } from "../../spawn";
import { useKept } from "../../state/use-kept";
import { Code } from "../../ui/code";
import { Button, Progress, Select } from "../../ui/controls";
import { Stage } from "../../ui/stage";
import { RaceChart } from "./chart";

const SIZES = [1e4, 1e5, 1e6, 1e7].map((n) => [n, n.toLocaleString("en-US")] as const);
const WIDTHS = [4, 16, 32].map((n) => [n, String(n)] as const);
const CODE = [bodyOf("raceSum"), bodyOf("raceAttention"), bodyOf("raceScatter")].join("\n");

/** The three calls, on a random graph of the race's size. */
function raceProgram({ numEdges, width }: RaceSize): string {
  return program(
    [],
    [
      `const [size, numEdges, width] = [${numEdges / EDGES_PER_NODE}, ${numEdges}, ${width}];`,
      "const nodes = (length) => new Int32Array(length).map(() => Math.random() * size);",
      "const graph = engine.graph({ src: nodes(numEdges), dst: nodes(numEdges), numNodes: size });",
      "const x = engine.random([size, width], { seed: 1 });",
      "const [source, target] = [2, 3].map((seed) => engine.random([size], { seed }));",
      `const index = nodes(${Math.min(numEdges, MAX_ROWS)});`,
      "const rows = engine.random([index.length, width], { seed: 4 });",
      "",
      CODE,
      "",
      "for (const result of [sums, heard, totals]) console.log(await result.mean().item());",
    ],
  );
}

/** Kept while the user looks at other views. */
const results = signal<RaceResults | null>(null);

export function RaceView() {
  const [numEdges, setNumEdges] = useKept(RaceView, "numEdges", 1e6);
  const [width, setWidth] = useKept(RaceView, "width", 16);
  const [progress, setProgress] = useState<{ label: string; share: number } | null>(null);
  const [fault, setFault] = useState<string | undefined>(undefined);
  const running = useRef<Spawned<RaceApi> | null>(null);

  const stop = (): void => {
    running.current?.stop();
    running.current = null;
    setProgress(null);
  };
  useEffect(() => stop, []);
  const start = async (): Promise<void> => {
    const worker = spawn<RaceApi>(
      new Worker(new URL("../../race/race.worker.ts", import.meta.url), { type: "module" }),
    );
    const report = (label: string, share: number): void => {
      if (running.current === worker) setProgress({ label, share });
    };
    running.current = worker;
    results.value = null;
    setFault(undefined);
    report("Starting", 0);
    try {
      results.value = await worker.call((api) => api.race({ numEdges, width }, proxy(report)));
    } catch (error) {
      setFault(messageOf(error));
    }
    stop();
  };

  const figure = (
    <>
      <div class="row race-controls">
        <Select label="Edges" options={SIZES} value={numEdges} onChange={setNumEdges} />
        <Select label="Features" options={WIDTHS} value={width} onChange={setWidth} />
        {/* One button, so that the keyboard's focus survives the change. */}
        <Button primary={!progress} onClick={progress ? stop : start}>
          {progress ? "Cancel" : "Start the race"}
        </Button>
      </div>
      <div class="race-track" aria-live="polite">
        {results.value ? (
          <RaceChart results={results.value} />
        ) : (
          <div class="race-waiting">
            {progress ? <Progress {...progress} /> : <p>Plain JavaScript, SIMD wasm, threads and WebGPU are ready.</p>}
          </div>
        )}
      </div>
    </>
  );
  return (
    <Stage
      title="How fast is it on this device?"
      lead="Three jobs from a graph network, each done in four ways. The results are checked against each other before any time is shown."
      busy={false}
      stale={results.value !== null && (results.value.numEdges !== numEdges || results.value.width !== width)}
      fault={fault}
      figure={figure}
    >
      <h3>The rules</h3>
      <ul class="rules">
        <li>The graph is random, with {EDGES_PER_NODE} edges for each node and a few hubs.</li>
        <li>
          Everyone starts with the edges sorted and the data in their own memory, as between the layers of a network.
        </li>
        <li>
          The scatter adds up a row for each edge, {count(MAX_ROWS, "row")} at most. Its index is checked and prepared
          anew in every call.
        </li>
        <li>The JavaScript loops are good ones: typed arrays, unrolled, and with no allocation.</li>
        <li>A time is the median of five samples after a warm-up. For WebGPU it runs until the device has finished.</li>
        <li>“First” adds copying in, sorting, compiling and reading back.</li>
        <li>A software adapter imitates a GPU on the processor, so its time says nothing about real ones.</li>
      </ul>
      <Code title="What strew runs" code={CODE} expand={() => raceProgram({ numEdges, width })} />
    </Stage>
  );
}
