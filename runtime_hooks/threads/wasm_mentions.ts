// Whether a script that runs where the shim cannot go may run wasm, so that only those get a warning.

import { fetchQuietly } from "../lending/quiet_fetch";
import type { Config } from "../protocol";

const MENTION = /\bWebAssembly\b/;
// The arguments of `importScripts`, or what is imported.
const IMPORT = /\bimportScripts\s*\(([^)]*)|\b(?:import\s*\(?|from)\s*(["'][./h][^"'\n]*["'])/g;
const STRING = /["']([^"']+)["']/g;
const MOST_FILES = 20;

/** True also if there is too much to read. Imports by a computed name are not followed. */
export async function mayRunWasm(config: Config, url: string, blob?: Blob): Promise<boolean> {
  const urls = new Set([url]);
  for (const each of urls) {
    const text = await (each === url && blob ? blob.text() : read(config, each));
    if (MENTION.test(text) || urls.size > MOST_FILES) return true;
    for (const [, list, single] of text.matchAll(IMPORT)) {
      for (const [, name = ""] of (list ?? single ?? "").matchAll(STRING)) {
        const imported = URL.canParse(name, each) && new URL(name, each);
        // Another origin's cannot be read without an error in the console.
        if (imported && imported.origin === origin) urls.add(imported.href);
      }
    }
  }
  return false;
}

async function read(config: Config, url: string): Promise<string> {
  const { status, bytes } = await fetchQuietly(config, url);
  return status === 200 ? new TextDecoder().decode(bytes) : "";
}
