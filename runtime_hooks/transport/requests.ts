// HTTP for code that may or may not be allowed to wait. It is written once, as a generator that yields
// requests, and run with fetch or, under `new WebAssembly.Module`, with a synchronous XMLHttpRequest.
import { abortAfter, NativeRequest, nativeFetch, performanceNow } from "../platform";

export interface HttpRequest {
  url: URL;
  /** With a body it is a POST. */
  body?: Blob | FormData;
  headers?: Record<string, string> | undefined;
  timeoutMs: number;
  /** Most likely there is no such file. */
  isGuess?: boolean;
}

/** Status 0 means that there was no answer. */
export interface HttpReply {
  status: number;
  bytes: Uint8Array<ArrayBuffer>;
}

/** The requests of one step may run side by side. */
export type Exchange<Result> = Generator<HttpRequest[], Result, HttpReply[]>;

export const NO_ANSWER: HttpReply = { status: 0, bytes: new Uint8Array() };

// A resource entry begins within this long after the call that asks for it.
const ENTRY_LAG_MS = 20;
const REMEMBERED_REQUESTS = 200;
const ownRequests: { url: string; at: number }[] = [];

let carrier: ((request: HttpRequest) => HttpReply) | undefined;

/** For a thread with no XMLHttpRequest. Every request then blocks. */
export function carryRequestsBy(send: typeof carrier): void {
  carrier = send;
}

/** The profiler also asks the app's server for files, and those are not the app's downloads. */
export function isOwnRequest({ name, startTime, initiatorType }: PerformanceResourceTiming): boolean {
  if (initiatorType !== "fetch" && initiatorType !== "xmlhttprequest") return false;
  return ownRequests.some(
    ({ url, at }) => url === name && startTime > at - 1 && startTime < at + ENTRY_LAG_MS,
  );
}

function remember(url: URL): void {
  if (ownRequests.push({ url: url.href, at: performanceNow() }) > REMEMBERED_REQUESTS) ownRequests.shift();
}

export async function runExchange<Result>(
  exchange: Exchange<Result>,
  fetchGuess: (url: URL) => Promise<HttpReply>,
): Promise<Result> {
  const ask = (request: HttpRequest) => (request.isGuess ? fetchGuess(request.url) : send(request));
  let step = exchange.next([]);
  while (!step.done) step = exchange.next(await Promise.all(step.value.map(ask)));
  return step.value;
}

export function runExchangeNow<Result>(exchange: Exchange<Result>): Result {
  let step = exchange.next([]);
  while (!step.done) step = exchange.next(step.value.map(sendNow));
  return step.value;
}

export async function send(request: HttpRequest): Promise<HttpReply> {
  if (carrier) return carrier(request);
  const { url, body, headers = {}, timeoutMs } = request;
  try {
    remember(url);
    const signal = abortAfter(timeoutMs);
    const response = await nativeFetch(url, { headers, signal, ...(body && { method: "POST", body }) });
    return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
  } catch {
    return NO_ANSWER;
  }
}

export function sendNow(request: HttpRequest): HttpReply {
  return (carrier ?? sendByXhr)(request);
}

function sendByXhr({ url, body, headers = {}, timeoutMs }: HttpRequest): HttpReply {
  try {
    const request = new NativeRequest();
    request.open(body ? "POST" : "GET", url, false);
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    // A page's synchronous request can have no timeout, and can only be read as text.
    const asText = typeof document !== "undefined";
    if (asText) request.overrideMimeType("text/plain; charset=x-user-defined");
    else Object.assign(request, { responseType: "arraybuffer", timeout: timeoutMs });
    remember(url);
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
