import { defineConfig } from "vite";

export default defineConfig({
  root: import.meta.dirname,
  // The gateway may stand behind a proxy, under any path.
  base: "./",
  build: {
    // The first browsers with light-dark(), which the themes are written in.
    target: ["chrome123", "firefox120", "safari17.5"],
    // The Content-Security-Policy allows no inline font.
    assetsInlineLimit: 0,
    // Libraries mark their modules with "use client", which means nothing without a server that renders.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    modulePreload: { polyfill: false },
  },
});
