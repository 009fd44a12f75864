import type { Plugin } from "vite";
import type { RecordingOptions } from "./options.js";

export interface Options extends RecordingOptions {
  /** Of the collector and its UI; 0 is any. By default 8765, or any if that is taken. */
  port?: number;
  /** Whether to send the header that gives Chrome and Edge the cheap clock. On by default. */
  isolation?: boolean;
}

/** Profiles the app under `vite dev`. It adds nothing to a build. */
export default function wasmscope(options?: Options): Plugin;
