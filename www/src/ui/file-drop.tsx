import { createRef } from "preact";
import { useEffect, useState } from "preact/hooks";
import { openFiles } from "../state/model-files";

const input = createRef<HTMLInputElement>();

/** Opens the browser's dialog, as a click on the FilePicker does. */
export function pickFiles(): void {
  input.current?.click();
}

export function FilePicker() {
  const onChange = ({ currentTarget }: { currentTarget: HTMLInputElement }): void => {
    openFiles([...(currentTarget.files ?? [])]);
    // Otherwise the same file, once corrected, could not be picked again.
    currentTarget.value = "";
  };
  return (
    <label class="file" title="An edge list (CSV, TSV, text), Matrix Market, JSON, GraphML or GEXF, or an ONNX model">
      Open a file…
      <input ref={input} type="file" multiple onChange={onChange} />
    </label>
  );
}

/** Lets a file be dropped anywhere on the page. */
export function FileDrop() {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      if (event.type === "drop") openFiles([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return hovering ? <div class="drop">Drop your graph or model. It stays in this browser.</div> : null;
}
