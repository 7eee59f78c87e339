import type { Camera, Cloud } from "../../cloud/settings";

const RADIANS_PER_MS = 0.0003;
/** A larger picture is drawn smaller and stretched. */
const MAX_PIXELS = 1_200_000;
/** It outlasts each turntable, so that the user finds the cloud as they left it. */
const camera: Camera = { yaw: 0.35, pitch: 0.55 };

/** Draws a cloud whenever its picture is out of date, one frame at a time. */
export class Turntable {
  private readonly observer = new ResizeObserver(() => this.redraw());
  private turning = false;
  private stale = false;
  private running = false;
  private stopped = false;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    readonly cloud: Cloud,
    private readonly onFault: (error: unknown) => void,
  ) {
    this.observer.observe(canvas);
  }

  spin(turning: boolean): void {
    this.turning = turning;
    this.redraw();
  }

  turn(yaw: number, pitch: number): void {
    camera.yaw += yaw;
    camera.pitch = Math.min(Math.PI / 2, Math.max(-Math.PI / 2, camera.pitch + pitch));
    this.redraw();
  }

  redraw(): void {
    this.stale = true;
    if (!this.running) this.run().catch((error: unknown) => this.stopped || this.onFault(error));
  }

  stop(): void {
    this.stopped = true;
    this.observer.disconnect();
    this.cloud.dispose();
  }

  private async run(): Promise<void> {
    this.running = true;
    this.canvas.ariaBusy = "true";
    let last: number | undefined;
    while (this.stale || this.turning) {
      const now = await new Promise(requestAnimationFrame);
      if (this.stopped) return;
      if (this.turning) camera.yaw += RADIANS_PER_MS * Math.min(200, now - (last ?? now));
      last = now;
      this.stale = false;
      this.fit();
      await this.cloud.draw(camera);
    }
    this.running = false;
    this.canvas.ariaBusy = "false";
  }

  private fit(): void {
    const { canvas } = this;
    const ratio = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (canvas.clientWidth * canvas.clientHeight)));
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.max(2, Math.round(side * ratio)),
    );
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  }
}
