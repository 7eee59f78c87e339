import assert from "node:assert/strict";
import { test } from "node:test";
import { checkPicture, pointCloud } from "./support/cloud.mjs";
import { useDemo } from "./support/page.mjs";
import { liveTraining } from "./support/training.mjs";

const visit = useDemo();
// With these flags the software adapter can draw to a WebGPU canvas, as a real GPU does.
const visitWithVulkan = useDemo({
  flags: [
    "--enable-unsafe-webgpu",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--use-webgpu-adapter=swiftshader",
  ],
});

/** Notes the largest read from the GPU on the page's own thread, apart from finished pictures. */
function watchReads() {
  const { mapAsync } = GPUBuffer.prototype;
  globalThis.largestRead = 0;
  GPUBuffer.prototype.mapAsync = function (mode, offset = 0, size = this.size - offset) {
    if (mode === GPUMapMode.READ && this.label !== "picture")
      globalThis.largestRead = Math.max(globalThis.largestRead, size);
    return mapAsync.call(this, mode, offset, size);
  };
}

for (const backend of ["wasm", "webgpu"]) {
  test(`live training of each model, on ${backend}`, () =>
    visit({ backend }, (demo) => liveTraining(demo, ["gat", "sage"])));
}

test("the point cloud, on webgpu, where only its counts and means are read back", () =>
  visit({ backend: "webgpu" }, async (demo) => {
    await demo.page.evaluate(watchReads);
    await pointCloud(demo, "webgpu");
    const bytes = await demo.page.evaluate(() => globalThis.largestRead);
    // The smallest result has over 34,000 bytes of points. strew itself reads 512 for each submit, to prove that it ran.
    assert.ok(bytes > 0 && bytes < 34_000, `${bytes} bytes were read back at once`);
  }));

test("the point cloud, drawn straight to a WebGPU canvas", () =>
  visitWithVulkan({ backend: "webgpu" }, async (demo) => {
    await demo.page.evaluate(
      () => void Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false }),
    );
    await demo.show("Point cloud");
    await checkPicture(demo);
    assert.ok(await demo.page.locator(".cloud canvas").evaluate((canvas) => canvas.getContext("2d") === null));
  }));
