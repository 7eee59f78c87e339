import type { ZoomTransform } from "d3-zoom";
import type { Painter } from "./paint";
import type { Scene } from "./scene";

const SLICE_MS = 6;
/** How long panning must rest before a slow picture is painted again. */
const REST_MS = 150;

/**
 * Keeps a canvas up to date without holding up the page. It paints off screen in short slices, and meanwhile shows
 * the last picture, moved to where the user has panned and zoomed.
 */
export class LayerPainter {
  private wanted?: { scene: Scene; painter: Painter };
  private shown?: ZoomTransform;
  private painting = false;
  private slow = false;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly canvas: HTMLCanvasElement) {}

  show(scene: Scene, painter: Painter): void {
    const moved = this.wanted?.scene.zoom !== scene.zoom;
    this.wanted = { scene, painter };
    this.align();
    // A picture under way is finished unless the view has moved, or fast playback would never show one.
    if (this.painting && !moved) return;
    this.stop();
    if (moved && this.slow) this.timer = setTimeout(() => this.paint(), REST_MS);
    else this.paint();
  }

  stop(): void {
    clearTimeout(this.timer);
    this.painting = false;
  }

  private align(): void {
    const [now, then] = [this.wanted?.scene.zoom, this.shown];
    if (!now || !then) return;
    const k = now.k / then.k;
    this.canvas.style.transform = `translate(${now.x - then.x * k}px, ${now.y - then.y * k}px) scale(${k})`;
  }

  private paint(): void {
    const job = this.wanted;
    if (!job) return;
    const size = { width: job.scene.size.width * devicePixelRatio, height: job.scene.size.height * devicePixelRatio };
    const buffer = Object.assign(document.createElement("canvas"), size);
    const context = buffer.getContext("2d") as CanvasRenderingContext2D;
    context.scale(devicePixelRatio, devicePixelRatio);
    const steps = job.painter(context);
    const slice = (first: boolean): void => {
      const end = performance.now() + SLICE_MS;
      while (!steps.next().done) {
        if (performance.now() < end) continue;
        this.slow = true;
        this.timer = setTimeout(slice, 0, false);
        return;
      }
      Object.assign(this.canvas, size).getContext("2d")?.drawImage(buffer, 0, 0);
      this.shown = job.scene.zoom;
      this.slow = !first;
      this.painting = false;
      this.align();
      if (this.wanted !== job) this.timer = setTimeout(() => this.paint());
    };
    this.painting = true;
    slice(true);
  }
}
