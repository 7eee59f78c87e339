import { rgb } from "d3-color";
import { useLayoutEffect, useRef } from "preact/hooks";
import { LABELS } from "../../compute/processes";
import { labelColour } from "../../draw/palette";
import { dark } from "../../state/media";
import { MAP_SIZE, type TrainingFrame } from "../../train/settings";

const SIZE = 420;

const MAX_DOTS = 5000;
const COLOURS = LABELS.map((_, label) => rgb(labelColour(label)));

interface Props {
  frame: TrainingFrame;
  /** Slots in the frame, with their painted labels from 1. */
  painted: [slot: number, label: number][];
  picked: number;
}

function paintRegions(context: CanvasRenderingContext2D, { labels, chances }: TrainingFrame["map"]): void {
  const image = new ImageData(MAP_SIZE, MAP_SIZE);
  labels.forEach((label, cell) => {
    const { r, g, b } = COLOURS[label] ?? rgb(0, 0, 0);
    image.data.set([r, g, b, 110 * ((chances[cell] as number) - 0.3)], 4 * cell);
  });
  const small = new OffscreenCanvas(MAP_SIZE, MAP_SIZE);
  small.getContext("2d")?.putImageData(image, 0, 0);
  context.drawImage(small, 0, 0, SIZE, SIZE);
}

function paint(context: CanvasRenderingContext2D, { frame, painted, picked }: Props, isDark: boolean): void {
  const { places, labels } = frame;
  const dot = (slot: number, radius: number, fill: string, stroke: string, width: number): void => {
    const along = (value: number): number => (SIZE / 2) * (1 + value / frame.reach);
    Object.assign(context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width });
    context.beginPath();
    context.arc(along(places[2 * slot] as number), along(-(places[2 * slot + 1] as number)), radius, 0, 2 * Math.PI);
    context.fill();
    if (radius > 4) context.stroke();
  };
  const [ink, card, accent] = isDark ? ["#e9ebee", "#1a1e24", "#ff9d5c"] : ["#1c2128", "#fff", "#b8420b"];
  context.clearRect(0, 0, SIZE, SIZE);
  paintRegions(context, frame.map);
  const radius = Math.max(2.5, Math.min(8, 70 / Math.sqrt(labels.length)));
  const stride = Math.ceil(labels.length / MAX_DOTS);
  for (let slot = 0; slot < labels.length; slot += stride)
    dot(slot, radius, labelColour(labels[slot] as number), card, 1.5);
  for (const [slot, label] of painted) dot(slot, 9, labelColour(label - 1), ink, 4);
  if (picked >= 0) dot(picked, 14, "transparent", accent, 3);
}

/** Each node at the two numbers that the network gives it, over the label that it would get there. */
export function EmbeddingMap(props: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isDark = dark.value;
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (context) paint(context, props, isDark);
  });
  return (
    <figure class="embedding-map">
      <figcaption>Embedding</figcaption>
      <canvas
        ref={canvas}
        width={SIZE}
        height={SIZE}
        role="img"
        aria-label="Each node's two numbers, coloured by its label"
      />
    </figure>
  );
}
