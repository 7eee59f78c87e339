// The buttons that take results out of the page. None works while its stage's results are stale.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { messageOf } from "../format";
import { Button } from "./controls";

export interface Exporting {
  stale: boolean;
  /** Called before each export, so that a view can stop changing. */
  onExport?(): void;
  onFault?(fault: string | undefined): void;
}

export const Exports = createContext<Exporting>({ stale: false });

export function ExportButton({ children, run }: { children: ComponentChildren; run(): unknown }) {
  const { stale, onExport, onFault } = useContext(Exports);
  const onClick = async (): Promise<void> => {
    onExport?.();
    onFault?.(undefined);
    try {
      await run();
    } catch (error) {
      onFault?.(messageOf(error));
    }
  };
  return (
    <Button disabled={stale} onClick={onClick}>
      {children}
    </Button>
  );
}

export function CopyButton({ label, text }: { label: string; text(): string }) {
  // An object, so that a second copy starts the wait again.
  const [outcome, setOutcome] = useState<{ words: string } | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(null), 2500);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text());
      setOutcome({ words: "Copied" });
    } catch {
      setOutcome({ words: "The browser refused the clipboard" });
    }
  };
  return (
    <span class="field">
      <span aria-live="polite">{outcome?.words}</span>
      <ExportButton run={copy}>{label}</ExportButton>
    </span>
  );
}
