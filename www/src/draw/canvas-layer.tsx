import { useLayoutEffect, useRef } from "preact/hooks";
import type { Painter } from "./paint";
import type { Scene } from "./scene";

const SLICE_MS = 8;

/**
 * A canvas that never holds up the page. It paints off screen in short slices, and meanwhile shows
 * its last picture, moved to where the user has panned and zoomed.
 */
export function CanvasLayer({ scene, painter }: { scene: Scene; painter: Painter }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const shown = useRef(scene.zoom);
  const next = useRef<(() => void) | null>(null);
  const painting = useRef(false);
  const latest = useRef(scene.zoom);

  useLayoutEffect(() => {
    const target = canvas.current as HTMLCanvasElement;
    const align = (): void => {
      const [now, then] = [latest.current, shown.current];
      const k = now.k / then.k;
      target.style.transform = `translate(${now.x - then.x * k}px, ${now.y - then.y * k}px) scale(${k})`;
    };
    const paint = (): void => {
      const [width, height] = [scene.size.width * devicePixelRatio, scene.size.height * devicePixelRatio];
      const buffer = Object.assign(document.createElement("canvas"), { width, height });
      const context = buffer.getContext("2d") as CanvasRenderingContext2D;
      context.scale(devicePixelRatio, devicePixelRatio);
      const steps = painter(context);
      const slice = (): void => {
        for (const end = performance.now() + SLICE_MS; !steps.next().done; ) {
          if (performance.now() > end) return void setTimeout(slice);
        }
        Object.assign(target, { width, height }).getContext("2d")?.drawImage(buffer, 0, 0);
        shown.current = scene.zoom;
        align();
        painting.current = false;
        if (next.current) setTimeout(() => painting.current || next.current?.());
      };
      [painting.current, next.current] = [true, null];
      slice();
    };
    latest.current = scene.zoom;
    align();
    if (painting.current) next.current = paint;
    else paint();
    return () => {
      next.current = null;
    };
  }, [scene, painter]);

  return <canvas ref={canvas} />;
}
