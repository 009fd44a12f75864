// Put in front of the service worker of an app that the collector hosts. A page that comes out of the
// app's cache would otherwise have no shim.
import { EDIT_HEADER, EDIT_PATH, HOSTED_MARKER, ISOLATED_BY_APP, ISOLATION_MARK } from "./protocol";

declare const WASMSCOPE_ENDPOINT: string;

interface FetchEvent extends Event {
  request: Request;
  respondWith(answer: Response | PromiseLike<Response>): void;
}

const nativeFetch = fetch.bind(globalThis);
const { prototype } = Reflect.get(globalThis, "FetchEvent") as { prototype: FetchEvent };
const { respondWith } = prototype;

async function withShim(response: Response): Promise<Response> {
  if (!response?.headers?.get("content-type")?.toLowerCase().startsWith("text/html")) return response;
  try {
    const body = await response.clone().arrayBuffer();
    // Some apps isolate themselves from here, for a host that cannot send the headers.
    const isOwn = response.headers.get("cross-origin-embedder-policy")?.includes(ISOLATION_MARK) === false;
    const request = { method: "POST", body, headers: { [EDIT_HEADER]: isOwn ? ISOLATED_BY_APP : "edit" } };
    const edited = await nativeFetch(EDIT_PATH, request);
    if (!edited.headers.has(EDIT_HEADER)) return response;
    const headers = new Headers(response.headers);
    for (const name of ["content-length", "content-encoding"]) headers.delete(name);
    return new Response(edited.body, { status: response.status, statusText: response.statusText, headers });
  } catch {
    return response;
  }
}

prototype.respondWith = function (answer) {
  respondWith.call(this, this.request.mode === "navigate" ? Promise.resolve(answer).then(withShim) : answer);
};

// The profiler's own requests go straight to the network.
addEventListener("fetch", (event) => {
  const { url } = (event as FetchEvent).request;
  if (url.includes(HOSTED_MARKER) || url.startsWith(WASMSCOPE_ENDPOINT)) event.stopImmediatePropagation();
});
