// Real PyG loads what writeSafetensors writes.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEngine } from "strew";
import { gatv2Conv, parameters, writeSafetensors } from "strew/nn";
import { run } from "../../scripts/lib/process.mjs";
import { ensurePyg } from "../../scripts/tools/conda.mjs";
import { scratchFolder } from "../places/project.mjs";

test("PyG loads written files strictly, one with tied weights too", async () => {
  const engine = await createEngine({ backend: "wasm", threads: 1 });
  const store = parameters(engine);
  gatv2Conv(engine, store, "", { inChannels: 3, outChannels: 2, shareWeights: true });
  const [tied, bytes] = [join(scratchFolder(), "tied.safetensors"), writeSafetensors(await store.stateDict())];
  assert.ok(Buffer.from(bytes).includes("strew.ties"));
  writeFileSync(tied, bytes);

  const { stdout } = await run(await ensurePyg(), ["tests/files/load_written.py", tied], { show: null });
  assert.equal(stdout.match(/All keys matched/g)?.length, 2);
});
