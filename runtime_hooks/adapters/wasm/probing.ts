// Gets a module probed by the collector, and sends it the symbol files that are served beside the module.
import { ROUTES } from "../../protocol";
import type { Exchange, HttpReply } from "./requests";

const COLLECTOR_TIMEOUT_MS = 120_000;
const SIDE_FILE_TIMEOUT_MS = 20_000;

export interface Original {
  bytes: Uint8Array<ArrayBuffer>;
  url: string | undefined;
  /** If it could be computed, the bytes are sent only to a collector that lacks them. */
  hash: string | undefined;
}

interface Accepted {
  hash: string;
  sideFiles: string[];
}

export async function hashOf(bytes: Uint8Array<ArrayBuffer>): Promise<string | undefined> {
  // An insecure page has no `crypto.subtle`.
  const digest = await crypto.subtle?.digest("SHA-256", bytes);
  return digest && Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export function* probe(
  endpoint: string,
  original: Original,
  inLine: boolean,
): Exchange<Uint8Array<ArrayBuffer>> {
  // A data: URL is as long as its module, and says nothing.
  const url = original.url && !/^(data|blob):/.test(original.url) ? original.url : "";

  function* post(path: string, query: Record<string, string>, body: Blob | FormData) {
    const target = new URL(`${path}?${new URLSearchParams({ url, ...query })}`, endpoint);
    const [reply]: HttpReply[] = yield [{ url: target, body, timeoutMs: COLLECTOR_TIMEOUT_MS }];
    if (reply?.status === 200) return reply.bytes;
    throw new Error(reply?.status ? text(reply.bytes) : noAnswer(target.origin));
  }

  let accepted: Accepted | null = null;
  if (original.hash)
    accepted = JSON.parse(text(yield* post(ROUTES.modules, { hash: original.hash }, new Blob())));
  accepted ??= JSON.parse(text(yield* post(ROUTES.modules, {}, new Blob([original.bytes])))) as Accepted;
  const sideFiles = yield* fetchSideFiles(accepted.sideFiles, url || location.href);
  return yield* post(
    ROUTES.probed(accepted.hash),
    { exceptions: exceptionEncoding(), inline: String(inLine) },
    sideFiles,
  );
}

function* fetchSideFiles(urls: string[], base: string): Exchange<FormData> {
  const wanted = [...urls.entries()].filter(([, url]) => URL.canParse(url, base));
  const replies = yield wanted.map(([, url]) => ({
    url: new URL(url, base),
    timeoutMs: SIDE_FILE_TIMEOUT_MS,
  }));
  const form = new FormData();
  for (const [at, { status, bytes }] of replies.entries()) {
    if (status === 200) form.append(String(wanted[at]?.[0]), new Blob([bytes]));
  }
  return form;
}

/** The newest way to catch that this engine has. */
function exceptionEncoding(): "exnref" | "legacy" | "none" {
  // (module (func BLOCK end))
  const accepts = (...block: number[]) => {
    const body = [0, ...block, 0x0b, 0x0b];
    const sections = [1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 10, body.length + 2, 1, body.length, ...body];
    return WebAssembly.validate(new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...sections]));
  };
  const tryTable = [0x1f, 0x40, 0];
  const legacyTry = [0x06, 0x40];
  if (accepts(...tryTable)) return "exnref";
  return accepts(...legacyTry) ? "legacy" : "none";
}

function text(bytes: Uint8Array): string {
  return new TextDecoder().decode(bytes);
}

function noAnswer(origin: string): string {
  return (
    `the collector at ${origin} did not answer. Check that it is running, and that a ` +
    "Content-Security-Policy has it in connect-src."
  );
}
