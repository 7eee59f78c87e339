import { useEffect, useState } from "preact/hooks";
import { load } from "../state/graph";

/** Lets a file be dropped anywhere on the page. */
export function FileDrop() {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(event.type === "dragover" || (event.type === "dragleave" && event.relatedTarget !== null));
      const file = event.type === "drop" && event.dataTransfer.files[0];
      if (file) void load(file);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, onDrag, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return hovering ? <div class="drop">Drop your graph. It stays in this browser.</div> : null;
}
