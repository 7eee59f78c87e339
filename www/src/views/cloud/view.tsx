import { signal } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import { onWasm } from "../../cloud/on-wasm";
import { type Cloud, type CloudSettings, NUM_POINTS, RAMP, WORST_ERROR } from "../../cloud/settings";
import type { BackendInfo } from "../../compute/backend";
import { bodyOf, printing, program } from "../../compute/snippet";
import { ARROWS } from "../../draw/scene";
import { count, messageOf } from "../../format";
import { backend } from "../../state/engine";
import { reducedMotion } from "../../state/media";
import { useLatest } from "../../state/use-computed";
import { useKept } from "../../state/use-kept";
import { Code } from "../../ui/code";
import { PlayButton, Slider } from "../../ui/controls";
import { Stage } from "../../ui/stage";
import { Report } from "./report";
import { Turntable } from "./turntable";

const RADIANS_PER_PIXEL = 0.008;
const RADIANS_PER_KEY = 0.15;
const GRADIENT = `linear-gradient(to right, ${RAMP.map((colour) => `rgb(${colour.map((part) => 255 * part)})`)})`;
const CODE = [
  bodyOf("findVoxels"),
  "const size = await count.item();",
  bodyOf("thin"),
  bodyOf("findNeighbours"),
  bodyOf("smooth"),
].join("\n");
const HOW = {
  webgpu:
    "strew shares its GPU device with the renderer. The points are made, smoothed and drawn there, and never read back.",
  wasm: "strew runs in a worker, so the picture keeps turning while it computes.",
};

const voxelMm = signal(40);
const k = signal(16);

async function open(on: BackendInfo["backend"], canvas: HTMLCanvasElement): Promise<Cloud> {
  // This brings strew onto the page's own thread, so it is fetched only when it is needed.
  return on === "webgpu" ? (await import("../../cloud/on-webgpu")).onWebGpu(canvas) : onWasm(canvas);
}

function cloudProgram({ voxelSize, k }: CloudSettings): string {
  const given = `const [numPoints, voxelSize, k] = [${NUM_POINTS}, ${voxelSize}, ${k}];`;
  return program([], [given, bodyOf("scan"), "", CODE, "", 'console.log(size, "points");', printing("smoothed")]);
}

function CloudStage({ on }: { on: BackendInfo["backend"] }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [table, setTable] = useState<Turntable | null>(null);
  const [fault, setFault] = useState<string | undefined>(undefined);
  const [turning, setTurning] = useKept(CloudView, "turning", !reducedMotion.value);
  useEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const onFault = (error: unknown): void => setFault(messageOf(error));
    const opening = open(on, element).then((cloud) => new Turntable(element, cloud, onFault));
    opening.then(setTable, onFault);
    return () => void opening.then((opened) => opened.stop(), onFault);
  }, []);
  useEffect(() => table?.spin(turning), [table, turning]);

  const settings = { voxelSize: voxelMm.value / 1000, k: k.value };
  const latest = useLatest(async () => {
    const report = await table?.cloud.update(settings);
    table?.redraw();
    return report;
  }, [table, settings.voxelSize, settings.k]);
  const report = latest.value;

  const pointer = useRef({ x: 0, y: 0 });
  const onPointer = ({ type, buttons, pointerId, clientX: x, clientY: y }: PointerEvent): void => {
    if (type === "pointerdown") canvas.current?.setPointerCapture(pointerId);
    else if (buttons === 1)
      table?.turn((x - pointer.current.x) * RADIANS_PER_PIXEL, (y - pointer.current.y) * RADIANS_PER_PIXEL);
    pointer.current = { x, y };
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const direction = ARROWS[event.key];
    if (!direction) return;
    table?.turn(direction.x * RADIANS_PER_KEY, direction.y * RADIANS_PER_KEY);
    event.preventDefault();
  };

  const figure = (
    <>
      <div
        class="cloud"
        role="application"
        aria-label="Two linked rings: the scan on the left, and the result on the right. Arrow keys turn them."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: an application takes its own keys
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerDown={onPointer}
        onPointerMove={onPointer}
      >
        <canvas ref={canvas} />
        <p>
          <b>Scan</b> {count(NUM_POINTS, "point")}
        </p>
        <p>
          <b>Smoothed</b> {report && !latest.busy ? count(report.numVoxels, "point") : "computing…"}
        </p>
      </div>
      <div class="row spread transport legend">
        <PlayButton playing={turning} onChange={setTurning} />
        <span>
          on the true surface <span class="ramp" style={{ background: GRADIENT }} /> {1000 * WORST_ERROR} mm off
        </span>
      </div>
    </>
  );
  return (
    <Stage
      title="A point cloud is a graph too"
      lead="Keep one point in each small cube, join it to its nearest neighbours, and take their mean: the noise of a 3D scan melts away. Drag to turn it."
      busy={!fault && (latest.busy || !table)}
      fault={fault ?? latest.fault}
      figure={figure}
    >
      <Slider
        label="Voxel size"
        unit=" mm"
        min={10}
        max={80}
        value={voxelMm.value}
        onChange={(mm) => (voxelMm.value = mm)}
      />
      <Slider label="Neighbours, k" min={1} max={48} value={k.value} onChange={(next) => (k.value = next)} />
      {report && <Report report={report} />}
      <p class="about">
        The scan is generated, so its true surface is known, and the noise is the mean distance from it. {HOW[on]} The
        first times include warming up.
      </p>
      <Code title="The code that did it" code={CODE} expand={() => cloudProgram(settings)} />
    </Stage>
  );
}

export function CloudView() {
  const state = backend.value;
  // A canvas keeps the kind of context that it first had, so each back end gets a new one.
  return state && "backend" in state ? <CloudStage key={state.backend} on={state.backend} /> : null;
}
