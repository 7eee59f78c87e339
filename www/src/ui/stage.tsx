import type { ComponentChildren } from "preact";
import { Fault } from "./controls";

interface Props {
  title: string;
  lead: ComponentChildren;
  /** Whether the numbers shown are about to be replaced. */
  busy: boolean;
  fault?: string;
  /** The picture, with the controls that belong to it. */
  figure: ComponentChildren;
  /** The panel beside the picture. */
  children: ComponentChildren;
}

/** The frame that every view shares. */
export function Stage({ title, lead, busy, fault, figure, children }: Props) {
  return (
    <div class="stage" aria-busy={busy}>
      <div class="figure">
        <header>
          <h2>{title}</h2>
          <p>{lead}</p>
        </header>
        <Fault>{fault}</Fault>
        {figure}
      </div>
      <div class="panel">{children}</div>
    </div>
  );
}
