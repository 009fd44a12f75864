// Gets a module probed by the collector, and sends it the symbol files that are served beside the module.

import { fetchQuietly, guess } from "../../lending/quiet_fetch";
import { isPage } from "../../platform";
import { type Config, ROUTES } from "../../protocol";
import type { Session } from "../../session";
import { PATIENCE_MS } from "../../transport/patience";
import {
  type Exchange,
  type HttpReply,
  runExchange,
  runExchangeNow,
  sendNow,
} from "../../transport/requests";
import { assemblyUrls } from "./assembly_urls";
import type { Manifest } from "./manifest";
import { rehearseKind } from "./rehearsals";

type Bytes = Uint8Array<ArrayBuffer>;

const COLLECTOR_TIMEOUT_MS = 120_000;

export interface Original {
  bytes: Bytes;
  url: string | undefined;
  /** Its allocator is to have probes too. */
  followsHeap?: boolean;
  /** For a .NET runtime: the assemblies that name its compiled methods, and whether more than those get probes. */
  assemblies?: string[];
  isNative?: boolean;
}

/** How a thread gets probes into a module, and learns their cost. */
export interface Prober {
  probe(original: Original, inLine: boolean): Promise<Bytes>;
  probeNow(original: Original, inLine: boolean): Bytes;
  rehearse(manifest: Manifest, inLine: boolean): void;
}

interface Accepted {
  hash: string;
  sideFiles: string[];
}

/** A file to send along, and its field in the form. */
interface Wanted {
  field: string;
  url: string;
}

export function collectorProber(session: Session): Prober {
  const { config, patience } = session;
  // A page's synchronous request can have no timeout, so there a question would only add to the wait.
  const answers = () =>
    isPage ||
    sendNow({ url: new URL(ROUTES.alive, config.endpoint), body: new Blob(), timeoutMs: PATIENCE_MS }).status;
  return {
    async probe(original, inLine) {
      const exchange = probe(config, original, inLine, await hashOf(original.bytes));
      return patience.during(() => runExchange(exchange, (url) => fetchQuietly(config, url.href)));
    },
    probeNow(original, inLine) {
      if (!patience.isExhausted && !answers()) patience.exhaust();
      if (patience.isExhausted) throw new Error(patience.complaint);
      return runExchangeNow(probe(config, original, inLine));
    },
    rehearse: (manifest, inLine) => rehearseKind(session, manifest, inLine),
  };
}

async function hashOf(bytes: Uint8Array<ArrayBuffer>): Promise<string | undefined> {
  // An insecure page has no `crypto.subtle`.
  const digest = await crypto.subtle?.digest("SHA-256", bytes);
  return digest && Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** With its `hash`, the module is sent only to a collector that lacks it. */
function* probe(config: Config, original: Original, inLine: boolean, hash?: string): Exchange<Bytes> {
  // A data: URL is as long as its module, and says nothing.
  const url = original.url && !/^(data|blob):/.test(original.url) ? original.url : "";

  function* post(path: string, query: Record<string, string>, body: Blob | FormData) {
    const target = new URL(`${path}?${new URLSearchParams({ url, ...query })}`, config.endpoint);
    const [reply]: HttpReply[] = yield [{ url: target, body, timeoutMs: COLLECTOR_TIMEOUT_MS }];
    if (reply?.status === 200) return reply.bytes;
    throw new Error(reply?.status ? text(reply.bytes) : noAnswer(target.origin));
  }

  let accepted: Accepted | null = null;
  if (hash) accepted = JSON.parse(text(yield* post(ROUTES.modules, { hash }, new Blob())));
  accepted ??= JSON.parse(text(yield* post(ROUTES.modules, {}, new Blob([original.bytes])))) as Accepted;
  const assemblies = original.assemblies?.length ? yield* assemblyUrls(config, original.assemblies, url) : [];
  const wanted: Wanted[] = [
    ...accepted.sideFiles.map((url, position) => ({ field: String(position), url })),
    ...assemblies.map((url, position) => ({ field: `assembly-${position}`, url })),
  ];
  const sideFiles = yield* fetchSideFiles(config, wanted, url || location.href);
  return yield* post(
    ROUTES.probed(accepted.hash),
    {
      exceptions: exceptionEncoding(),
      inline: String(inLine),
      heap: String(original.followsHeap ?? false),
      native: String(original.isNative ?? true),
    },
    sideFiles,
  );
}

function* fetchSideFiles(config: Config, files: Wanted[], base: string): Exchange<FormData> {
  const wanted = files.filter(({ url }) => URL.canParse(url, base));
  const replies = yield wanted.map(({ url }) => guess(config, new URL(url, base)));
  const form = new FormData();
  for (const [at, { status, bytes }] of replies.entries()) {
    if (status === 200) form.append(String(wanted[at]?.field), new Blob([bytes]));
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
