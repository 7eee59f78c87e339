// Names the hardware and the browser, so that copied results can be compared.
import { count } from "../format";

interface Brands {
  getHighEntropyValues(hints: string[]): Promise<{ fullVersionList?: { brand: string; version: string }[] }>;
}

async function adapter(): Promise<string> {
  const info = (await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" }))?.info;
  if (!info) return "none";
  const name = [info.vendor, info.architecture, info.device, info.description].filter(Boolean).join(", ");
  return `${name || "unnamed"}${info.isFallbackAdapter ? " (software)" : ""}`;
}

/** Chromium's user agent hides the brand and the minor version, and tells them only when asked. */
async function browser(): Promise<string> {
  const values = await (navigator as { userAgentData?: Brands }).userAgentData?.getHighEntropyValues([
    "fullVersionList",
  ]);
  const brands = (values?.fullVersionList ?? []).filter(({ brand }) => !/^\W*Not\W/.test(brand));
  return [...brands.map(({ brand, version }) => `${brand} ${version}`), navigator.userAgent].join("; ");
}

export async function describeMachine(): Promise<string[]> {
  return [
    `Adapter: ${await adapter().catch(() => "none")}`,
    `Browser: ${await browser().catch(() => navigator.userAgent)}`,
    `Processor: ${count(navigator.hardwareConcurrency, "logical core")}`,
  ];
}
