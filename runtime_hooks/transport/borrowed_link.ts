// A link to a transport worker that another thread starts. A worklet can start none, and a worker's own
// would not start until it returns to its event loop, which it may never do.
import type { FromConnection, ToConnection } from "./connection";
import { Link, type Report, transferables } from "./link";

export class BorrowedLink extends Link {
  constructor(
    endpoint: string,
    report: Report,
    private readonly port: MessagePort,
  ) {
    super(endpoint);
    port.onmessage = ({ data }: MessageEvent<FromConnection>) => {
      this.isStarted = true;
      report(data);
    };
  }

  close(): void {
    this.port.close();
  }

  protected post(message: ToConnection): void {
    this.port.postMessage(message, transferables(message));
  }
}
