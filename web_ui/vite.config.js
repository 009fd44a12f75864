import { defineConfig } from "vite";

// One script and one style sheet with fixed names, which the HTML export puts into its file.
export default defineConfig({
  base: "./",
  build: {
    outDir: "../collector/static/ui",
    emptyOutDir: true,
    modulePreload: false,
    rolldownOptions: { output: { entryFileNames: "app.js", assetFileNames: "app[extname]" } },
  },
  experimental: { renderBuiltUrl: (name) => `ui/${name}` },
});
