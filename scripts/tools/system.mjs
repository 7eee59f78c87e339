// What the tests need from the operating system: two browsers, ChromeDriver, and a Vulkan driver.
import { existsSync, readdirSync } from "node:fs";
import { Failure, run, say, which } from "../lib/process.mjs";

const CHROME_FILES = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  `${process.env.PROGRAMFILES}\\Google\\Chrome\\Application\\chrome.exe`,
];
const VULKAN_DRIVERS = "/usr/share/vulkan/icd.d";

const findChromium = () =>
  process.env.CHROMIUM ??
  which("chromium", "chromium-browser", "google-chrome") ??
  CHROME_FILES.find((file) => existsSync(file));

/** Returns what `find` finds, after installing the Debian package `name` if that is needed and allowed. */
async function ensure(find, name, remedies = {}) {
  if (find()) return find();
  if (which("apt-get")) {
    say(`installing ${name} with apt-get`);
    const [command, ...before] = process.getuid() === 0 ? ["apt-get"] : ["sudo", "-n", "apt-get"];
    const apt = (...args) => run(command, [...before, "-qq", ...args], { env: { DEBIAN_FRONTEND: "noninteractive" } });
    await apt("update")
      .then(() => apt("install", "-y", "--no-install-recommends", name))
      .catch((error) => say(error.message));
  }
  if (find()) return find();
  throw new Failure(`${name} is missing. Run: ${remedies[process.platform] ?? `sudo apt-get install ${name}`}`);
}

export const ensureChromium = () =>
  ensure(findChromium, "chromium", {
    darwin: "brew install --cask google-chrome",
    win32: "winget install Google.Chrome",
  });

export async function ensureChromedriver() {
  await ensureChromium();
  return ensure(() => process.env.CHROMEDRIVER ?? which("chromedriver"), "chromium-driver", {
    darwin: "brew install --cask chromedriver",
    win32: "winget install Chromium.ChromeDriver",
  });
}

export const ensureFirefox = () =>
  ensure(() => process.env.FIREFOX ?? which("firefox-esr", "firefox"), "firefox-esr", {
    darwin: "brew install --cask firefox",
    win32: "winget install Mozilla.Firefox",
  });

/** Mesa's package includes lavapipe, which needs no GPU. macOS and Windows have their own graphics drivers. */
export async function ensureVulkan() {
  if (process.platform !== "linux") return;
  await ensure(() => existsSync(VULKAN_DRIVERS) && readdirSync(VULKAN_DRIVERS).length > 0, "mesa-vulkan-drivers");
}
