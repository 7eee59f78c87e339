import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { narrow } from "../state/media";
import { Fault } from "./controls";
import { Exports } from "./exports";

interface Props {
  title: string;
  lead: ComponentChildren;
  /** Whether the numbers shown are about to be replaced. */
  busy: boolean;
  /** Whether they belong to other settings than those shown. They do while the stage is busy. */
  stale?: boolean;
  /** Stops whatever is playing. */
  onExport?(): void;
  fault?: string;
  /** The view's main choice. It heads the panel, or the picture where the panel is below. */
  choice?: ComponentChildren;
  /** The picture, with the controls that belong to it. */
  figure: ComponentChildren;
  /** The panel beside the picture. */
  children: ComponentChildren;
}

/** The frame that every view shares. While it is stale, its results fade, and nothing is exported. */
export function Stage({ title, lead, busy, stale = busy, onExport, fault, choice, figure, children }: Props) {
  const [exportFault, onFault] = useState<string | undefined>(undefined);
  return (
    <Exports.Provider value={{ stale, onExport, onFault }}>
      <div class={stale ? "stage stale" : "stage"} aria-busy={busy}>
        <div class="figure">
          <header>
            <h2>{title}</h2>
            <p>{lead}</p>
          </header>
          <Fault>{fault ?? exportFault}</Fault>
          {narrow.value && choice}
          {figure}
          {stale && <p class="stale-mark">{busy ? "Computing…" : "Out of date"}</p>}
        </div>
        <div class="panel">
          {!narrow.value && choice}
          {children}
        </div>
      </div>
    </Exports.Provider>
  );
}
