// HTTP for code that may or may not be allowed to wait. It is written once, as a generator that yields
// requests, and run with fetch or, under `new WebAssembly.Module`, with a synchronous XMLHttpRequest.
import { NativeRequest, nativeFetch } from "../../platform";

export interface HttpRequest {
  url: URL;
  /** With a body it is a POST. */
  body?: Blob | FormData;
  timeoutMs: number;
}

/** Status 0 means that there was no answer. */
export interface HttpReply {
  status: number;
  bytes: Uint8Array<ArrayBuffer>;
}

/** The requests of one step may run side by side. */
export type Exchange<Result> = Generator<HttpRequest[], Result, HttpReply[]>;

const NO_ANSWER: HttpReply = { status: 0, bytes: new Uint8Array() };

export async function runExchange<Result>(exchange: Exchange<Result>): Promise<Result> {
  let step = exchange.next([]);
  while (!step.done) step = exchange.next(await Promise.all(step.value.map(send)));
  return step.value;
}

export function runExchangeNow<Result>(exchange: Exchange<Result>): Result {
  let step = exchange.next([]);
  while (!step.done) step = exchange.next(step.value.map(sendNow));
  return step.value;
}

async function send({ url, body, timeoutMs }: HttpRequest): Promise<HttpReply> {
  try {
    const signal = AbortSignal.timeout(timeoutMs);
    const response = await nativeFetch(url, body ? { method: "POST", body, signal } : { signal });
    return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
  } catch {
    return NO_ANSWER;
  }
}

function sendNow({ url, body, timeoutMs }: HttpRequest): HttpReply {
  try {
    const request = new NativeRequest();
    request.open(body ? "POST" : "GET", url, false);
    // A page's synchronous request can have no timeout, and can only be read as text.
    const asText = typeof document !== "undefined";
    if (asText) request.overrideMimeType("text/plain; charset=x-user-defined");
    else Object.assign(request, { responseType: "arraybuffer", timeout: timeoutMs });
    request.send(body);
    const bytes = asText ? bytesOf(request.responseText) : new Uint8Array(request.response);
    return { status: request.status, bytes };
  } catch {
    return NO_ANSWER;
  }
}

function bytesOf(text: string): Uint8Array<ArrayBuffer> {
  // A byte order mark overrides the charset, and then this is real text.
  if (/[\u0080-\uf77f\uf800-\uffff]/.test(text)) return new TextEncoder().encode(text);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}
