// Makes a worker that was started from a bootstrap look as if it came from the app's own URL.
import { replaceConstructor } from "../platform";

type Method = (...args: unknown[]) => unknown;
type Owner = Record<string, unknown>;

const LOCATION_FIELDS = [
  "href",
  "origin",
  "protocol",
  "host",
  "hostname",
  "port",
  "pathname",
  "search",
  "hash",
];
const CACHE_METHODS = ["add", "addAll", "delete", "keys", "match", "matchAll", "put"];

export function pretendLocation(href: string): void {
  const url = new URL(href);
  const pretended = Object.create(Object.getPrototypeOf(location), { toString: { value: () => href } });
  for (const field of LOCATION_FIELDS) {
    Object.defineProperty(pretended, field, { value: Reflect.get(url, field), enumerable: true });
  }
  Object.defineProperty(globalThis, "location", { get: () => pretended, configurable: true });
}

/** For a blob bootstrap, against whose URL nothing can be resolved. */
export function resolveUrlsAgainst(base: string): void {
  const absolute = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(absolute);
    const isText = typeof value === "string" || value instanceof String;
    return isText && URL.canParse(String(value), base) ? new URL(String(value), base).href : value;
  };
  const resolving = (args: unknown[], position: number | "all") =>
    args.map((value, at) => (position === "all" || at === position ? absolute(value) : value));
  const wrap = (owner: object | undefined, name: string, position: number | "all" = 0) => {
    const native = (owner as Owner | undefined)?.[name] as Method | undefined;
    if (!native) return;
    (owner as Owner)[name] = new Proxy(native, {
      apply: (_native, self, args) => Reflect.apply(native, self, resolving(args, position)),
    });
  };

  wrap(globalThis, "fetch");
  wrap(globalThis, "importScripts", "all");
  wrap(Response, "redirect");
  wrap(XMLHttpRequest.prototype, "open", 1);
  wrap(globalThis.CacheStorage?.prototype, "match");
  for (const name of CACHE_METHODS) wrap(globalThis.Cache?.prototype, name);
  for (const name of ["Request", "WebSocket", "EventSource"] as const) {
    const native = globalThis[name];
    if (!native) continue;
    replaceConstructor(globalThis, name, native, (args, newTarget) =>
      Reflect.construct(native, resolving(args, 0), newTarget),
    );
  }
}
