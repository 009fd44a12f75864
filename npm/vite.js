// The Vite plugin.
import { findOrServe } from "./serving.js";

/** @type {typeof import("./vite.d.ts").default} */
export default function wasmscope({ isolation = true, ...options } = {}) {
  /** @type {string | undefined} */
  let url;
  const samples = options.js !== false;
  return {
    name: "wasmscope",
    // Vitest reads the same configuration, and `collector record` is what profiles it.
    apply: (_config, { command, isPreview }) => command === "serve" && !isPreview && !process.env.VITEST,

    async configureServer(server) {
      const { logger, root } = server.config;
      /** @param {string} text */
      const warn = (text) => logger.warn(`[wasmscope] ${text}`);
      url = await findOrServe(options, root, warn).catch((error) => {
        warn(`The app runs unprofiled. ${error.message}`);
        return undefined;
      });
      if (!url) return;
      const { printUrls } = server;
      const announce = () => logger.info(`  ➜  Profiles: ${url}`);
      server.printUrls = () => {
        printUrls();
        announce();
      };
      // Vite prints no URLs inside another server.
      if (!server.httpServer) announce();

      const own = Object.keys(server.config.server.headers ?? {}).map((name) => name.toLowerCase());
      server.middlewares.use((_request, response, next) => {
        if (isolation && !own.includes("cross-origin-embedder-policy"))
          response.setHeader("Document-Isolation-Policy", "isolate-and-credentialless");
        if (samples) response.appendHeader("Document-Policy", "js-profiling");
        next();
      });
    },

    // Last, so that it ends up before the scripts of other plugins.
    transformIndexHtml: {
      order: "post",
      handler: () =>
        url
          ? [
              {
                tag: "script",
                attrs: { src: `${url}shim.js${samples ? "?js-profiling" : ""}` },
                injectTo: "head-prepend",
              },
            ]
          : [],
    },
  };
}
