// npm runs this after every install in the checkout, but dist/ is needed only when the package leaves it:
// for `npm pack`, `npm publish`, and an install from a git URL or a folder, which starts in another project.
import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { ROOT } from "./lib/paths.mjs";

const startedHere = (realpathSync(process.env.INIT_CWD ?? ROOT) + sep).startsWith(ROOT + sep);
if (!startedHere || ["pack", "publish"].includes(process.env.npm_command)) await import("./build.mjs");
