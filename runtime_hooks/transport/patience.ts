// How long the app is held up for a collector that does not answer.
import { delay, nativeFetch } from "../platform";
import { ROUTES } from "../protocol";

export const PATIENCE_MS = 5000;
// Waits are counted in steps, so that the time for which this thread is itself busy does not count.
const STEP_MS = 250;
const ASK_AFTER_MS = 1000;

export class Patience {
  /** Until the collector is heard from again, nothing waits for it. */
  isExhausted = false;

  constructor(
    private readonly endpoint: string,
    private readonly onExhausted: () => void,
  ) {}

  /** Waits for as long as the collector shows that it lives, as while it rewrites a large module. */
  async during<Result>(work: () => Promise<Result>): Promise<Result> {
    if (!this.isExhausted) {
      const result = work();
      while (!(await endsWithin(result, ASK_AFTER_MS))) {
        if (await endsWithin(Promise.race([result, this.ask()]), PATIENCE_MS - ASK_AFTER_MS)) continue;
        this.exhaust();
        throw new Error(this.complaint);
      }
      return result;
    }
    throw new Error(this.complaint);
  }

  get complaint(): string {
    return `the collector at ${this.endpoint.split("/", 3).join("/")} does not answer. Restart it, and reload.`;
  }

  exhaust(): void {
    if (this.isExhausted) return;
    this.onExhausted();
    this.isExhausted = true;
    void this.ask();
  }

  private async ask(): Promise<void> {
    try {
      await nativeFetch(this.endpoint + ROUTES.alive, { method: "POST" });
      this.isExhausted = false;
    } catch {
      // Then the request that is waited for fails too.
    }
  }
}

export async function endsWithin(promise: Promise<unknown>, milliseconds: number): Promise<boolean> {
  const ended = promise.then(
    () => true,
    () => true,
  );
  for (let waited = 0; waited < milliseconds; waited += STEP_MS) {
    if (await Promise.race([ended, delay(STEP_MS)])) return true;
  }
  return false;
}
