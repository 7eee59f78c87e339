// WebGPU in Node, through the npm package `webgpu`, on a machine that may have no GPU.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { ensureChromium, ensureVulkan } from "../../scripts/tools/system.mjs";

/** The environment that Dawn needs. It refuses Mesa's lavapipe, so on Linux it is given Chromium's SwiftShader. */
export async function softwareDriver() {
  if (process.platform !== "linux") return {};
  await ensureVulkan();
  const folders = [dirname(realpathSync(await ensureChromium())), "/usr/lib/chromium"];
  const driver = folders.map((folder) => join(folder, "vk_swiftshader_icd.json")).find(existsSync);
  return { VK_DRIVER_FILES: driver };
}
