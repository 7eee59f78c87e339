// The point cloud, against plain loops over the same scan.
import assert from "node:assert/strict";
import { createEngine } from "strew";
import { run } from "./page.mjs";
import * as plain from "./plain.mjs";
import { loadSource } from "./source.mjs";

const NUM_POINTS = 120_000;

async function scannedPoints() {
  const engine = await createEngine({ backend: "wasm", threads: 1 });
  const { data } = await loadSource("cloud/recipes.ts").scan(engine, NUM_POINTS).read();
  engine.dispose();
  return Array.from({ length: NUM_POINTS }, (_, i) => [...data.subarray(3 * i, 3 * i + 3)]);
}

/** The mean distance from the two rings, in millimetres. */
function noiseOf(points) {
  const off = (along, across, up) => Math.hypot(Math.hypot(along, across) - 0.6, up);
  const errors = points.map(([x, y, z]) => Math.abs(Math.min(off(x + 0.3, y, z), off(x - 0.3, z, y)) - 0.2));
  return (1000 * errors.reduce((a, b) => a + b)) / points.length;
}

/** For each half of the picture as it is on the screen: the shares of it that are lit, and that are orange. */
async function pictureOf({ page }) {
  await page.locator('.cloud canvas[aria-busy="false"]').waitFor();
  const png = await page.locator(".cloud").screenshot();
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]));
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return [0, 1].map((side) => {
      const { data } = context.getImageData(side * (image.width >> 1), 0, image.width >> 1, image.height);
      const share = (test) => {
        let pixels = 0;
        for (let i = 0; i < data.length; i += 4) if (test(data[i], data[i + 2])) pixels++;
        return pixels / (data.length / 4);
      };
      return { lit: share((red, blue) => red + blue > 100), orange: share((red, blue) => red > blue + 40) };
    });
  }, png.toString("base64"));
}

/** Both halves are drawn, and the smoothed one has far fewer stray points. */
export async function checkPicture(demo) {
  const [scan, smoothed] = await pictureOf(demo);
  assert.ok(scan.lit > 0.1 && smoothed.lit > 0.1, `the halves are lit to ${scan.lit} and ${smoothed.lit}`);
  assert.ok(
    scan.orange > 0.03 && smoothed.orange < scan.orange / 5,
    `${scan.orange} and ${smoothed.orange} are orange`,
  );
}

export async function pointCloud(demo, backend) {
  // On WebGPU, a point that lies on a voxel's face may round to its other side.
  const slack = backend === "wasm" ? 0 : 3;
  await demo.show("Point cloud");
  await checkPicture(demo);

  const points = await scannedPoints();
  const thinned = plain.voxelMeans(points, 0.08);
  await demo.page.getByLabel("Voxel size").fill("80");
  for (const k of [16, 3]) {
    await demo.page.getByLabel("Neighbours, k").fill(String(k));
    await demo.settled();

    const [scanned, voxels, edges, moved] = await demo.numbers(".cloud-report .made");
    assert.ok(Math.abs(voxels - thinned.length) <= slack, `${voxels} voxels, not ${thinned.length}`);
    assert.deepEqual([scanned, edges, moved], [NUM_POINTS, k * voxels, voxels]);
    const shown = (await demo.numbers(".cloud-report .noise")).filter(Number.isFinite);
    const expected = [points, thinned, plain.neighbourMeans(thinned, k)].map(noiseOf);
    assert.ok(
      expected.every((noise, i) => Math.abs(noise - shown[i]) < 0.006 + 0.01 * slack),
      `${shown}, not ${expected}`,
    );
    assert.equal((await demo.text(".cloud-report")).match(/\d ms/g).length, 3);
    if (k === 3) assert.match(run(await demo.copy("Copy with data")), new RegExp(`^${thinned.length} points`));
  }

  const before = await pictureOf(demo);
  await demo.page.getByRole("application").press("ArrowDown");
  assert.notDeepEqual(await pictureOf(demo), before);
}
