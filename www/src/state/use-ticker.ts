import { useLayoutEffect } from "preact/hooks";

/** While `playing`, calls `advance` once `step` has stood for `ms`. */
export function useTicker(playing: boolean, step: number, ms: number, advance: () => void): void {
  useLayoutEffect(() => {
    if (!playing) return;
    const timer = setTimeout(advance, ms);
    return () => clearTimeout(timer);
  }, [playing, step, ms]);
}
