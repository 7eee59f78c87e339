import { useLayoutEffect, useRef } from "preact/hooks";
import { LayerPainter } from "./layer-painter";
import type { Painter } from "./paint";
import type { Scene } from "./scene";

export function CanvasLayer({ scene, painter }: { scene: Scene; painter: Painter }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const layer = useRef<LayerPainter | null>(null);
  useLayoutEffect(() => {
    layer.current ??= new LayerPainter(canvas.current as HTMLCanvasElement);
    layer.current.show(scene, painter);
  }, [scene, painter]);
  useLayoutEffect(() => () => layer.current?.stop(), []);
  return <canvas ref={canvas} />;
}
