import { type ReadonlySignal, signal } from "@preact/signals";

function matches(query: string): ReadonlySignal<boolean> {
  const list = matchMedia(query);
  const state = signal(list.matches);
  list.addEventListener("change", () => {
    state.value = list.matches;
  });
  return state;
}

export const dark = matches("(prefers-color-scheme: dark)");
export const reducedMotion = matches("(prefers-reduced-motion: reduce)");
/** Whether the panel is below the picture, as in layout.css. */
export const narrow = matches("(max-width: 1000px)");
