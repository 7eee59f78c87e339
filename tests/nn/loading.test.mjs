// A checkpoint in a store: it is never passed over for new weights, and what the file ties stays tied.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { createEngine } from "strew";
import * as nn from "strew/nn";
import { sgd } from "strew/train";
import { assertRefused } from "./refusal.mjs";

const engine = await createEngine({ backend: "wasm", threads: 1 });
after(() => engine.dispose());

const SIZES = { inChannels: 4, outChannels: 2 };
const fixture = (name) => readFileSync(new URL(name, import.meta.url));

/** A store loaded with the entries of a new layer, which `build` makes. */
async function loaded(build) {
  const store = nn.parameters(engine);
  build(store);
  return nn.parameters(engine, { from: await store.stateDict() });
}

test("entries behind wrappers are not passed over for a new layer", async () => {
  const layers = {
    gcn: (store, prefix) => nn.gcnConv(engine, store, prefix, SIZES),
    // PyG's BatchNorm has its entries under "module", and a new one has not.
    norm: (store, prefix) =>
      nn.batchNorm(engine, store, prefix === "a" ? prefix : `${prefix}.module`, { inChannels: 4 }),
    hetero: (store, prefix) =>
      nn.heteroConv(engine, store, prefix, {
        relations: [["user", "rates", "film"]],
        conv: (inner) => nn.sageConv(engine, store, inner, SIZES),
      }),
  };
  for (const outer of ["module", "_orig_mod.module", "state_dict", "state_dict.model", "model_state_dict"]) {
    for (const build of Object.values(layers)) {
      const store = await loaded((store) => build(store, `${outer}.a`));
      assertRefused(() => build(store, "a"), "BAD_ARGUMENT", new RegExp(`would fit: "${outer}.a"`));
    }
  }
});

test("a new head may share its name with a part that a layer has taken", async () => {
  const store = await loaded((store) => nn.linearLayer(engine, store, "model.lin", SIZES));
  assertRefused(() => nn.linearLayer(engine, store, "model.lin.", SIZES), "BAD_ARGUMENT", /no dot at its end/);
  for (const prefix of ["model.lin", "lin"]) nn.linearLayer(engine, store, prefix, { ...SIZES, fresh: true });
  assert.deepEqual(store.names(), ["model.lin.weight", "model.lin.bias", "lin.weight", "lin.bias"]);
});

test("weights that were not awaited, or not read, are refused", () => {
  for (const from of [Promise.resolve({}), new ArrayBuffer(8), new Map()]) {
    assertRefused(() => nn.parameters(engine, { from }), "BAD_ARGUMENT", /awaited readCheckpoint/);
    assertRefused(() => sgd(nn.parameters(engine)).step(from), "BAD_ARGUMENT", /gradients by name/);
  }
});

test("what save_model has tied is trained as one, under the name that the layer calls first", async () => {
  const { "lin_l.weight": weight, ...rest } = nn.readSafetensors(fixture("tied.safetensors"));
  for (const options of [{}, { shareWeights: true }]) {
    const store = nn.parameters(engine, { from: { ...rest, "lin_l.weight": weight } });
    const layer = nn.gatv2Conv(engine, store, "", options);
    const x = engine.random([3, weight.shape[1]], { seed: 1 });
    sgd(store, { lr: 1 }).minimize(() =>
      layer.forward(x, engine.graph({ src: [0, 1], dst: [2, 2], numNodes: 3 })).sum(),
    );
    const state = await store.stateDict();
    assert.notDeepEqual(state["lin_l.weight"], weight);
    assert.deepEqual(state["lin_r.weight"], state["lin_l.weight"]);
    assert.equal(store.names({ trainable: true }).includes("lin_l.weight"), options.shareWeights === true);
  }
});

test("what torch.save has tied is trained as one, and equal arrays of the caller's are not", async () => {
  const { weights } = await nn.readCheckpoint(fixture("../files/saved/tied.pt"));
  const trainable = (from) => nn.parameters(engine, { from }).names({ trainable: true });
  assert.deepEqual(trainable(weights), ["emb.weight", "copy.weight"]);
  assert.deepEqual(trainable({ a: weights["copy.weight"], b: weights["copy.weight"] }), ["a", "b"]);
  weights["out.weight"].data[0]++;
  assert.deepEqual(trainable(weights), ["emb.weight", "out.weight", "copy.weight"]);
});
