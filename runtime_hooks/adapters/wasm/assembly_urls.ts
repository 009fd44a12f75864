// Finds where a .NET app's assemblies are served, which the collector needs to name compiled methods.
// The runtime tells only once it has started, which is too late, so this reads its boot manifest.
import { guess } from "../../lending/quiet_fetch";
import type { Config } from "../../protocol";
import type { Exchange } from "../../transport/requests";

// Up to .NET 9; in .NET 10; and as part of the loader.
const MANIFESTS = ["blazor.boot.json", "dotnet.boot.js", "dotnet.js"];
// A published file may have a fingerprint before its extension.
const LOADER = /\/dotnet(?:\.[a-z0-9]{10})?\.js(?:\?|$)/;
const QUOTED_FILE = /"(([^"\\/]+?)(\.[a-z0-9]{10})?\.(?:wasm|dll|webcil))"/g;

/** `moduleUrl` is empty for a module that comes from the app's own cache. */
export function* assemblyUrls(config: Config, names: string[], moduleUrl: string): Exchange<string[]> {
  const downloads = performance.getEntriesByType("resource").map(({ name }) => name);
  const loaders = downloads.filter((url) => LOADER.test(url));
  const base =
    moduleUrl || loaders[0] || new URL("_framework/", globalThis.document?.baseURI ?? location.href);
  const manifests = new Set([...loaders, ...MANIFESTS.map((name) => new URL(name, base).href)]);
  const replies = yield [...manifests].map((url) => guess(config, new URL(url)));
  const texts = replies
    .filter(({ status }) => status === 200)
    .map(({ bytes }) => new TextDecoder().decode(bytes));
  return assemblyFiles(texts.join(), names).map((file) => new URL(encodeURIComponent(file), base).href);
}

/** A manifest has each file's plain name too, which is served only if there is no other. */
export function assemblyFiles(manifests: string, names: string[]): string[] {
  const listed = [...manifests.matchAll(QUOTED_FILE)];
  return names.flatMap((name) => {
    const marked = listed.filter(([, , stem, fingerprint]) => fingerprint && stem === name);
    const plain = listed.filter(([, , stem, fingerprint = ""]) => stem + fingerprint === name);
    const files = new Set((marked.length ? marked : plain).map(([, file = ""]) => file));
    return files.size ? [...files] : `${name}.wasm`;
  });
}
