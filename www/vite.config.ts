import { defineConfig } from "vite";

// These two headers allow shared memory, which strew's threads need. The page works without them.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default defineConfig({
  base: "./",
  build: { target: "es2022", assetsInlineLimit: 0 },
  worker: { format: "es" },
  // Found late, these dependencies would make the dev server reload the page.
  optimizeDeps: { entries: ["index.html", "src/**/*.worker.ts"], include: ["preact/jsx-dev-runtime"] },
  // strew is a link to the folder above.
  server: { headers, fs: { allow: [".", "../dist"] } },
  preview: { headers },
});
