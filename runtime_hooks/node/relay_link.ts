// The transport of a thread under Node: all goes through its process's relay.
import { readFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import type { Hello } from "../protocol";
import type { ToConnection } from "../transport/connection";
import { Link, type Report } from "../transport/link";
import { type HttpReply, type HttpRequest, NO_ANSWER } from "../transport/requests";
import { type Line, RELAY_WAIT_MS } from "./line";
import type { RelayedRequest } from "./messages";

export class RelayLink extends Link {
  protected override isStarted = true;

  constructor(
    endpoint: string,
    private readonly report: Report,
    private readonly line: Pick<Line, "ask" | "tell">,
  ) {
    super(endpoint);
  }

  /** A process stands for a page: if it does not part, it was cut off. */
  override connect(hello: Hello): void {
    super.connect({ ...hello, isPage: isMainThread });
  }

  close(): void {}

  protected post(message: ToConnection): void {
    if (message.type === "connect") this.report(this.line.ask("start", message) ?? { type: "failed" });
    else if (message.type === "watch") this.report(this.line.ask("start", message) ?? { type: "ticking" });
    else this.line.tell(message);
  }
}

/** The files beside a module that was read from disk are read from there too. */
export function requestThrough(line: Pick<Line, "ask">, { url, body, timeoutMs }: HttpRequest): HttpReply {
  try {
    if (url.protocol === "file:") return { status: 200, bytes: new Uint8Array(readFileSync(url)) };
  } catch {
    return NO_ANSWER;
  }
  const request = { url: url.href, body: body as RelayedRequest["body"], timeoutMs };
  return line.ask("request", request, timeoutMs + RELAY_WAIT_MS) ?? NO_ANSWER;
}
