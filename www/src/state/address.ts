// The address names the view, the built-in graph and the back end, as in ?graph=karate&backend=wasm#training.
import { effect, signal } from "@preact/signals";
import { type BuiltIn, CATALOGUE, FIRST_GRAPH } from "../graph/catalogue";
import { backendChoice, chooseBackend } from "./engine";
import { load, loaded } from "./graph";

export const hash = signal(location.hash);

/** Starts what the address names, and from then on keeps the address up to date. */
export function followAddress(): void {
  const given = new URLSearchParams(location.search);
  const [backend, graph] = [given.get("backend"), given.get("graph") ?? ""];
  const first = Object.hasOwn(CATALOGUE, graph) ? (graph as BuiltIn) : FIRST_GRAPH;
  void chooseBackend(backend === "webgpu" || backend === "wasm" ? backend : "auto");
  void load(first);

  window.addEventListener("hashchange", () => {
    hash.value = location.hash;
  });
  effect(() => {
    const url = Object.assign(new URL(location.href), { hash: hash.value });
    const note = (key: string, value: unknown, usual: string): void =>
      typeof value === "string" && value !== usual ? url.searchParams.set(key, value) : url.searchParams.delete(key);
    note("graph", loaded.value?.source ?? first, FIRST_GRAPH);
    note("backend", backendChoice.value, "auto");
    history.replaceState(null, "", url);
  });
}
