// What a thread does for a worker or worklet that cannot do it itself, and how that one asks.
import { messageOf } from "../platform";
import type { HttpReply } from "../transport/requests";

export interface Services {
  /** Starts a transport worker at the other end of a `BorrowedLink`. A worklet's lender has that end already. */
  transport(port: MessagePort | undefined): void;
  /** See quiet_fetch.ts. */
  fetchQuietly(url: string): Promise<HttpReply>;
  delay(milliseconds: number): Promise<void>;
  probe(module: {
    bytes: Uint8Array<ArrayBuffer>;
    url: string | undefined;
  }): Promise<Uint8Array<ArrayBuffer>>;
  /** Measures what the probes of a module with this manifest cost. */
  rehearse(manifest: object): void;
}

/** Only a worklet asks for these. */
export type ProbingServices = Pick<Services, "probe" | "rehearse">;

type Question = { id: number; service: keyof Services; argument: unknown };
type Answer = { id: number; value?: unknown; error?: string };

export function lend(port: MessagePort, services: Partial<Services>): void {
  port.onmessage = async ({ data: { id, service, argument } }: MessageEvent<Question>) => {
    try {
      port.postMessage({ id, value: await services[service]?.(argument as never) } satisfies Answer);
    } catch (error) {
      port.postMessage({
        id,
        error: messageOf(error),
      } satisfies Answer);
    }
  };
}

export class Lender {
  private readonly waiting = new Map<number, (answer: Answer) => void>();
  private lastId = 0;

  /** `port` leads to a call of `lend`. */
  constructor(private readonly port: MessagePort) {
    port.onmessage = ({ data }: MessageEvent<Answer>) => {
      this.waiting.get(data.id)?.(data);
      this.waiting.delete(data.id);
    };
  }

  async ask<Name extends keyof Services>(
    service: Name,
    argument: Parameters<Services[Name]>[0],
    transfer: Transferable[] = [],
  ): Promise<Awaited<ReturnType<Services[Name]>>> {
    const id = ++this.lastId;
    this.port.postMessage({ id, service, argument } satisfies Question, transfer);
    const { value, error } = await new Promise<Answer>((resolve) => this.waiting.set(id, resolve));
    if (error !== undefined) throw new Error(error);
    return value as Awaited<ReturnType<Services[Name]>>;
  }
}
