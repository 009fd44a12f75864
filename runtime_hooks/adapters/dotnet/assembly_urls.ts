// Finds where an app's assemblies are served, which the collector needs to name compiled methods. The
// runtime tells only once it has started, which is too late, so this reads its boot manifest.
import { fetchQuietly } from "../../lending/quiet_fetch";
import type { Config } from "../../protocol";

// Up to .NET 9; in .NET 10; and as part of the loader.
const MANIFESTS = ["blazor.boot.json", "dotnet.boot.js", "dotnet.js"];
// A published file may have a fingerprint before its extension.
const LOADER = /\/dotnet(?:\.[a-z0-9]{10})?\.js(?:\?|$)/;
const QUOTED_FILE = /"(([^"\\/]+?)(\.[a-z0-9]{10})?\.(?:wasm|dll|webcil))"/g;

export async function assemblyUrls(config: Config, names: string[], moduleUrl?: string): Promise<string[]> {
  const downloads = performance.getEntriesByType("resource").map(({ name }) => name);
  const loaders = downloads.filter((url) => LOADER.test(url));
  // A module that comes from the app's own cache has no URL.
  const known = moduleUrl?.startsWith("http") ? moduleUrl : loaders[0];
  const base = known ?? new URL("_framework/", globalThis.document?.baseURI ?? location.href);
  const manifests = new Set([...loaders, ...MANIFESTS.map((name) => new URL(name, base).href)]);
  const replies = await Promise.all([...manifests].map((url) => fetchQuietly(config, url)));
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
