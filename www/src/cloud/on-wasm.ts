// The point cloud on wasm. strew runs in the worker, so the picture keeps turning while it computes. The page draws
// each mark as a small square into an image, nearest on top, with the colours of points.wgsl.
import { rgb } from "d3-color";
import { interpolateRgb, piecewise } from "d3-interpolate";
import { compute } from "../state/engine";
import { type Camera, type Cloud, MARK_FLOATS, pointSize, projection, RAMP } from "./settings";

const SHADES = 64;
const ramp = piecewise(
  interpolateRgb,
  RAMP.map(([r, g, b]) => rgb(255 * r, 255 * g, 255 * b).formatRgb()),
);
const HUES = Array.from({ length: SHADES + 1 }, (_, shade) => rgb(ramp(shade / SHADES)));

class Picture {
  readonly image: ImageData;
  private readonly pixels: Uint32Array;
  private readonly nearest: Float32Array;

  constructor({ width, height }: HTMLCanvasElement) {
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.nearest = new Float32Array(width * height);
  }

  clear(): void {
    this.pixels.fill(0);
    this.nearest.fill(Number.NEGATIVE_INFINITY);
  }

  /** Draws on the left half if `side` is 0, and on the right if it is 1. */
  splat(marks: Float32Array, size: number, camera: Camera, side: number): void {
    const { pixels, nearest } = this;
    const { width, height } = this.image;
    const { right, up, toward, scale } = projection(camera, this.image);
    const span = Math.max(1, Math.round(0.9 * size * scale));
    const [leftmost, rightmost] = [side * (width >> 1), (side + 1) * (width >> 1)];
    for (let at = 0; at < marks.length; at += MARK_FLOATS) {
      const x = marks[at] as number;
      const y = marks[at + 1] as number;
      const z = marks[at + 2] as number;
      const left = Math.round((width - span) / 2 + scale * (right[0] * x + right[2] * z));
      if (left + span <= leftmost || left >= rightmost) continue;
      const top = Math.round((height - span) / 2 - scale * (up[0] * x + up[1] * y + up[2] * z));
      const nearness = toward[0] * x + toward[1] * y + toward[2] * z;
      const { r, g, b } = HUES[Math.round((marks[at + 3] as number) * SHADES)] ?? rgb(0, 0, 0);
      const light = Math.min(1, (marks[at + 4] as number) * (0.8 + 0.18 * nearness));
      const colour = 0xff000000 | ((b * light) << 16) | ((g * light) << 8) | (r * light);
      for (let row = Math.max(top, 0); row < Math.min(top + span, height); row++) {
        const end = row * width + Math.min(left + span, rightmost);
        for (let pixel = row * width + Math.max(left, leftmost); pixel < end; pixel++) {
          if (nearness <= (nearest[pixel] as number)) continue;
          nearest[pixel] = nearness;
          pixels[pixel] = colour;
        }
      }
    }
  }
}

export async function onWasm(canvas: HTMLCanvasElement): Promise<Cloud> {
  const scan = await compute.call((api) => api.scanMarks());
  let result: { marks: Float32Array; size: number } = { marks: new Float32Array(), size: 0 };
  let picture: Picture | undefined;
  return {
    async update(settings) {
      const { report, used } = await compute.call((api) => api.smoothCloud(settings));
      result = { marks: used, size: pointSize(settings.voxelSize) };
      return report;
    },
    draw(camera) {
      if (picture?.image.width !== canvas.width || picture.image.height !== canvas.height)
        picture = new Picture(canvas);
      picture.clear();
      picture.splat(scan, pointSize(), camera, 0);
      picture.splat(result.marks, result.size, camera, 1);
      canvas.getContext("2d")?.putImageData(picture.image, 0, 0);
    },
    dispose: () => undefined,
  };
}
