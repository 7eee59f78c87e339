// For a page or a worker with no bundler. The `dist` parameter of this file's address says where strew is.
import { probe } from "./probe.js";

async function start() {
  const dist = new URL(import.meta.url).searchParams.get("dist");
  return probe({ ...(await import(`${dist}index.js`)), ...(await import(`${dist}nn.js`)) });
}

globalThis.outcome = start();
if (!globalThis.document) globalThis.outcome.catch(String).then((result) => postMessage(result));
