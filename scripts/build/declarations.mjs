// The published types: tsc's declarations, cut down to what each entry point exports.
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import { inRoot } from "../lib/paths.mjs";
import { packageBin, run } from "../lib/process.mjs";

const EMITTED = inRoot("build", "types");

async function rollUp(entry, name) {
  const bundle = await rollup({
    input: `${EMITTED}/${entry}`,
    external: (id) => /\.\.\/((core|nn)\/index|build\/\w+\/strew)\.js$/.test(id),
    makeAbsoluteExternalsRelative: false,
    treeshake: { moduleSideEffects: false },
    plugins: [dts()],
  });
  const { output } = await bundle.generate({
    format: "es",
    paths: { "../core/index.js": "./index.js", "../../core/index.js": "./index.js", "../nn/index.js": "./nn.js" },
  });
  await bundle.close();
  return [name, output[0].code];
}

/** Resolves to the files for dist/, each as [name, contents]. Type errors are left to `npm test`. */
export async function buildDeclarations() {
  const flags = ["--noCheck", "--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", EMITTED];
  await run(...packageBin("typescript", "tsc", flags));
  const entries = { core: "index.d.ts", nn: "nn.d.ts", train: "train.d.ts", onnx: "onnx.d.ts" };
  return Promise.all(Object.entries(entries).map(([folder, name]) => rollUp(`${folder}/index.d.ts`, name)));
}
