// Scripts that run the shim in a new worker, and then the app's own script.
//
// Where the collector hosts the app, it serves one at the script's own path, so that relative URLs, the
// worker's CSP and its service worker are as they were. Anywhere else the bootstrap is a blob.

import { createObjectUrl, revokeObjectUrl } from "../platform";
import type { Config, WorkerStart } from "../protocol";
import { HOSTED_MARKER } from "../protocol";

declare const WASMSCOPE_SHIM: (config: Config) => void;

// See collector/server/app_host/worker_scripts.py.
const PARAMETER = new RegExp(`[?&]${HOSTED_MARKER}=\\w+,([^&]*)$`);

export interface Bootstrap {
  url: string;
  /** Frees its blobs, once the worker is gone. */
  release(): void;
}

export function isHosted(config: Config, script: URL): boolean {
  return script.origin === config.hosted && script.protocol.startsWith("http");
}

export function hostedBootstrap(start: WorkerStart): Bootstrap {
  const url = new URL(start.url);
  const value = `${start.type},${encodeURIComponent(JSON.stringify(start))}`;
  url.search += `${url.search ? "&" : "?"}${HOSTED_MARKER}=${value}`;
  return { url: url.href, release() {} };
}

/** Inside a worker that was started from a hosted bootstrap. */
export function hostedStart(): WorkerStart | undefined {
  const value = PARAMETER.exec(location.search)?.[1];
  return value ? JSON.parse(decodeURIComponent(value)) : undefined;
}

/** `script` is the content of the app's blob URL, which it may revoke as soon as the constructor returns. */
export function blobBootstrap(config: Config, start: WorkerStart, script: Blob | undefined): Bootstrap {
  const urls: string[] = [];
  const serve = (content: string | Blob) => {
    const url = createObjectUrl(new Blob([content], { type: "text/javascript" }));
    urls.push(url);
    return url;
  };
  const copy = script && serve(script);
  const shim = serve(`(${WASMSCOPE_SHIM})(${JSON.stringify({ ...config, worker: { ...start, copy } })});`);
  const imports = [shim, copy ?? start.url].map((url) => `import ${JSON.stringify(url)};`).join("");
  return {
    url: start.type === "module" ? serve(imports) : shim,
    release() {
      for (const url of urls) revokeObjectUrl(url);
    },
  };
}

/** Returns the blobs behind this thread's object URLs. */
export function watchObjectUrls(): ReadonlyMap<string, Blob> {
  const blobs = new Map<string, Blob>();
  URL.createObjectURL = (object) => {
    const url = createObjectUrl(object);
    if (object instanceof Blob) blobs.set(url, object);
    return url;
  };
  URL.revokeObjectURL = (url) => {
    blobs.delete(String(url));
    revokeObjectUrl(url);
  };
  return blobs;
}
