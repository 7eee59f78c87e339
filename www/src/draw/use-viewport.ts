import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useKept } from "../state/use-kept";
import type { Point, Size } from "./scene";

/** A point nearer than this to the border is brought in. */
const MARGIN = 14;

/** The plain wheel and one finger are left to scroll the page. */
function isGesture(event: MouseEvent | TouchEvent): boolean {
  if ("touches" in event) return event.touches.length > 1;
  return event.type === "wheel" ? event.ctrlKey || event.metaKey : event.type !== "dblclick" && event.button === 0;
}

/** An element's size, and how the user has panned and zoomed it. That is kept for as long as `shown` lives. */
export function useViewport(shown: object) {
  const ref = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size | null>(null);
  const [transform, setTransform] = useKept(shown, "zoom", zoomIdentity);
  const behaviour = useMemo(
    () =>
      zoom<HTMLDivElement, unknown>()
        .scaleExtent([0.5, 60])
        .clickDistance(4)
        .filter(isGesture)
        .on("zoom", (event: D3ZoomEvent<HTMLDivElement, unknown>) => setTransform(event.transform)),
    [],
  );
  const selection = () => select(ref.current as HTMLDivElement);

  useLayoutEffect(() => {
    const element = ref.current as HTMLDivElement;
    const observer = new ResizeObserver(() => {
      const { clientWidth: width, clientHeight: height } = element;
      if (width > 0 && height > 0) setSize({ width, height });
    });
    observer.observe(element);
    selection().call(behaviour).call(behaviour.transform, transform);
    return () => observer.disconnect();
  }, []);

  return {
    ref,
    size,
    transform,
    zoomBy: (factor: number) => behaviour.scaleBy(selection(), factor),
    /** Pans to a point, if it is out of sight. */
    reveal({ x, y }: Point): void {
      const { width = 0, height = 0 } = size ?? {};
      if (Math.min(x, y, width - x, height - y) >= MARGIN) return;
      behaviour.translateBy(selection(), (width / 2 - x) / transform.k, (height / 2 - y) / transform.k);
    },
    reset: () => behaviour.transform(selection(), zoomIdentity),
  };
}
