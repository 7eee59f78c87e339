// Tells the two formats apart by their first bytes.
import { traced } from "../../shared/trace.js";
import { type Checkpoint, viewOf } from "./arrays.js";
import { badFile, blame } from "./errors.js";
import { ANY_TEXT, hintFor, OTHER_FORMATS, startOf, WRONG_DOWNLOADS } from "./mistakes.js";
import { parseSafetensors } from "./safetensors.js";
import { readTorch } from "./torch.js";

async function read(bytes: ArrayBuffer | Uint8Array): Promise<Checkpoint> {
  try {
    const file = viewOf(bytes);
    // A header's length can look like the start of any format, so safetensors is told by the "{" that follows it.
    if (/^.{4}\0{4}\s*\{/s.test(startOf(file))) {
      const [weights, all] = parseSafetensors(file);
      const scalars = Object.entries(all).filter(([, value]) => typeof value !== "object");
      return { weights, metadata: Object.fromEntries(scalars) as Checkpoint["metadata"], skipped: [] };
    }
    // A zip is read across awaits, so from a copy.
    if (/^PK/.test(startOf(file))) return await readTorch(file.slice());
    badFile(
      `the file is not safetensors or torch.save's zip${hintFor(file, [...OTHER_FORMATS, ...WRONG_DOWNLOADS, ANY_TEXT])}`,
    );
  } catch (error) {
    blame("readCheckpoint", error);
  }
}

/**
 * Reads a safetensors file, or what `torch.save` has written since torch 1.6. Nested dicts, lists and tuples flatten:
 * `{"model": state_dict, "epoch": 3}` gives weights such as "model.conv1.bias", and the metadata `{epoch: 3}`. None is
 * left out, and a lone tensor has the key "". Nothing in the file is run. `bytes` may be changed once the call returns.
 * A damaged file, a whole model or another format is BAD_FILE, with a message that says what to do instead.
 */
export function readCheckpoint(bytes: ArrayBuffer | Uint8Array): Promise<Checkpoint> {
  return traced(() => read(bytes));
}
