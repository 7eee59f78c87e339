import { backend, backendChoice, chooseBackend } from "../state/engine";
import { Fault, Select } from "./controls";

const CHOICES = [
  ["auto", "Auto"],
  ["webgpu", "WebGPU"],
  ["wasm", "WebAssembly"],
] as const;

export function BackendBadge() {
  const state = backend.value;
  const info = state && "backend" in state ? state : null;
  return (
    <section class="backend" aria-label="Engine in use">
      <div class="row">
        <p class={info ? "badge running" : "badge"} aria-live="polite">
          {info && <strong>{info.backend === "webgpu" ? "WebGPU" : "WebAssembly"}</strong>}{" "}
          {info?.detail ?? (state ? "Not running" : "Starting…")}
        </p>
        <Select label="Back end" options={CHOICES} value={backendChoice.value} onChange={chooseBackend} />
      </div>
      <p class="reasons">{info?.reasons.join(" ")}</p>
      <Fault>{state && "fault" in state && state.fault}</Fault>
    </section>
  );
}
