// Looks for a file that is probably not there. The console shows each 404 of a page and of its workers,
// but not those of a shared worker.

import { createObjectUrl, NativeSharedWorker } from "../platform";
import { type Config, EDIT_HEADER, GUESS } from "../protocol";
import { endsWithin } from "../transport/patience";
import { type HttpReply, type HttpRequest, NO_ANSWER, send } from "../transport/requests";
import { parentLender } from "./parent";

const SIDE_FILE_TIMEOUT_MS = 20_000;
// A parent that takes longer to say anything may be waiting for this thread.
const RELAY_WAIT_MS = 2000;
const FETCHER = `onconnect = ({ ports: [page] }) => {
  page.onmessage = async ({ data, ports: [port] }) => {
    port.postMessage(null);
    const response = await fetch(data).catch(() => Response.error());
    const bytes = new Uint8Array(await response.arrayBuffer().catch(() => 0));
    port.postMessage({ status: response.status, bytes }, [bytes.buffer]);
  };
};`;

// Null once it has failed to start, as under a Content-Security-Policy.
let fetcher: MessagePort | null | undefined;

/** The collector's host of the app says "not there" with no error. */
function guessHeaders({ hosted }: Config, url: URL): Record<string, string> | undefined {
  return url.origin === hosted ? { [EDIT_HEADER]: GUESS } : undefined;
}

/** The request for such a file, in an `Exchange`. */
export function guess(config: Config, url: URL): HttpRequest {
  return { url, headers: guessHeaders(config, url), timeoutMs: SIDE_FILE_TIMEOUT_MS, isGuess: true };
}

export async function fetchQuietly(config: Config, href: string): Promise<HttpReply> {
  const url = new URL(href);
  const headers = guessHeaders(config, url);
  const reply = headers ? NO_ANSWER : await fromElsewhere(href).catch(() => NO_ANSWER);
  // What a test's driver answers in place of the network reaches no shared worker.
  return reply.status ? reply : send({ url, headers, timeoutMs: SIDE_FILE_TIMEOUT_MS });
}

async function fromElsewhere(href: string): Promise<HttpReply> {
  const lender = parentLender();
  if (lender) {
    const isHeard = await endsWithin(lender.ask("delay", 0), RELAY_WAIT_MS);
    return isHeard ? lender.ask("fetchQuietly", href) : NO_ANSWER;
  }
  if (fetcher === null || !NativeSharedWorker) return NO_ANSWER;
  fetcher ??= new NativeSharedWorker(createObjectUrl(new Blob([FETCHER], { type: "text/javascript" }))).port;
  const { port1, port2 } = new MessageChannel();
  const next = () => new Promise<HttpReply>((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
  fetcher.postMessage(href, [port2]);
  const begun = next();
  const reply = begun.then(next);
  if (await endsWithin(begun, RELAY_WAIT_MS)) {
    return (await endsWithin(reply, SIDE_FILE_TIMEOUT_MS)) ? reply : NO_ANSWER;
  }
  fetcher = null;
  return NO_ANSWER;
}
