// Names the scopes of a page that the shim cannot get into, and gets into frames that are still empty.
import { watchIsolation } from "../isolation";
import { setTimer } from "../platform";
import type { Config } from "../protocol";
import type { Session } from "../session";
import { framesWithShim } from "../thread_identity";
import { fileName, withoutQuery } from "../urls";
import { mayRunWasm } from "./wasm_mentions";

declare const WASMSCOPE_SHIM: (config: Config) => void;

export type Scope = "frame" | "pop-up" | "service worker" | "worklet";
/** With a `script`, only if that mentions wasm. */
export type NoteUnreached = (scope: Scope, name: string, script?: string) => void;

// A frame's greeting can come after its `load`.
const GREETING_WAIT_MS = 500;

export function noteUnreachedScopes(session: Session): NoteUnreached {
  const note: NoteUnreached = (scope, name, script) => {
    const may = script ? mayRunWasm(session.config, script) : Promise.resolve(true);
    session.waitFor(may.then((isSo) => isSo && session.warn("scope-unprofiled", { scope, name })));
  };
  const onForeign = watchIsolation(session);
  followServiceWorkers(note);
  // A driver puts the shim into every frame and pop-up.
  if (!session.config.recording) followWindows(session, note, onForeign);
  return note;
}

export function absolute(url: unknown): string | undefined {
  return URL.canParse(String(url), document.baseURI)
    ? new URL(String(url), document.baseURI).href
    : undefined;
}

function followServiceWorkers(note: NoteUnreached): void {
  if (typeof ServiceWorkerContainer === "undefined" || origin === "null" || window !== top) return;
  const seen = new Set<string>();
  const check = (script: string | undefined) => {
    if (script && !seen.has(script)) note("service worker", fileName(script), script);
    seen.add(script ?? "");
  };
  check(navigator.serviceWorker.controller?.scriptURL);
  const { prototype } = ServiceWorkerContainer;
  prototype.register = new Proxy(prototype.register, {
    apply(register, self, args) {
      check(absolute(args[0]));
      return Reflect.apply(register, self, args);
    },
  });
}

function followWindows(session: Session, note: NoteUnreached, onForeign: (url: string) => void): void {
  const onLoad = ({ target: frame }: Event) => {
    if (!(frame instanceof HTMLIFrameElement) || !frame.contentWindow) return;
    const { contentWindow, contentDocument, src, sandbox } = frame;
    const name = frame.name || frame.id || (/^http/.test(src) ? withoutQuery(src) : "with no name");
    if (!contentDocument) {
      const mayRunScripts = !frame.hasAttribute("sandbox") || sandbox.contains("allow-scripts");
      if (mayRunScripts)
        setTimer(() => framesWithShim.has(contentWindow) || note("frame", name), GREETING_WAIT_MS);
    } else if (!Object.hasOwn(contentWindow, "wasmscope")) {
      if (contentDocument.scripts.length) note("frame", name);
      else if (contentDocument.URL === "about:blank")
        enterOnUse(session.config, contentWindow, () => note("frame", name));
    }
  };
  document.addEventListener("load", (event) => session.guard("Following frames", () => onLoad(event)), true);
  window.open = new Proxy(window.open, {
    apply(open, self, args) {
      const opened: Window | null = Reflect.apply(open, self, args);
      const url = args[0] ? absolute(args[0]) : undefined;
      if (url?.startsWith("http") && new URL(url).origin !== origin && opened && opened !== window) {
        onForeign(url);
        note("pop-up", withoutQuery(url));
      } else if (opened && (!url || url === "about:blank")) {
        session.guard("Following pop-ups", () =>
          enterOnUse(session.config, opened, () => note("pop-up", "with no name")),
        );
      }
      return opened;
    },
  });
}

/** An empty frame has its `load` as it is inserted, before the app can use it. Most never run wasm. */
function enterOnUse(config: Config, scope: Window, onFailure: () => void): void {
  let originals: [string, PropertyDescriptor | undefined][];
  try {
    if (Object.hasOwn(scope, "wasmscope")) return;
    originals = ["WebAssembly", "Worker"].map((name) => [name, Object.getOwnPropertyDescriptor(scope, name)]);
  } catch {
    // A named window that was open already, at another origin.
    return;
  }
  const enter = () => {
    for (const [name, original] of originals) Object.defineProperty(scope, name, original ?? {});
    try {
      Reflect.get(scope, "eval")(`(${WASMSCOPE_SHIM})(${JSON.stringify(config)})`);
    } catch {
      onFailure();
    }
    return scope;
  };
  for (const [name] of originals) {
    Object.defineProperty(scope, name, {
      get: () => Reflect.get(enter(), name),
      set: (value) => Reflect.set(enter(), name, value),
      configurable: true,
    });
  }
}
