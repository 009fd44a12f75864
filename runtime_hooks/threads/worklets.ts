// A worklet has no way to reach the collector, so the profile says that what runs there is missing.
import type { Session } from "../session";
import { fileName } from "../urls";

export function noteWorklets(session: Session): void {
  if (typeof Worklet === "undefined") return;
  const scripts: string[] = [];
  // A page with no wasm of its own gets no profile, and no word in its console.
  const warn = () => {
    for (const script of session.runtimes.size ? scripts.splice(0) : []) session.warn("worklet", { script });
  };
  session.on("runtime", warn);
  Worklet.prototype.addModule = new Proxy(Worklet.prototype.addModule, {
    apply(addModule, self, args) {
      const [url] = args;
      const isFile = (typeof url === "string" || url instanceof URL) && !/^(blob|data):/.test(String(url));
      const canResolve = isFile && URL.canParse(url, document.baseURI);
      scripts.push(canResolve ? fileName(new URL(url, document.baseURI).href) : "a generated script");
      warn();
      return Reflect.apply(addModule, self, args);
    },
  });
}
