// training-and-cloud.full.mjs runs the same checks on WebGPU, and with the other models.
import { test } from "node:test";
import { pointCloud } from "./support/cloud.mjs";
import { useDemo } from "./support/page.mjs";
import { liveTraining } from "./support/training.mjs";

const visit = useDemo();

test("live training, on wasm", () => visit({ backend: "wasm" }, liveTraining));
test("the point cloud, on wasm", () => visit({ backend: "wasm" }, (demo) => pointCloud(demo, "wasm")));
