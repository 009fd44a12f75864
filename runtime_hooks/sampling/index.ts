// Has the app's JavaScript sampled, a batch at a time. docs/javascript.md says how the batches are used.
import { isPage, nowUs, setTimer } from "../platform";
import type { Config } from "../protocol";
import type { Session } from "../session";
import { devtoolsSampler } from "./devtools";
import type { Sampler } from "./sampler";
import { selfProfilingSampler } from "./self_profiling";

const SAMPLERS: Record<NonNullable<Config["sampler"]>, (session: Session) => Sampler | undefined> = {
  devtools: devtoolsSampler,
  "self-profiling": selfProfilingSampler,
};
// A driver reaches a new worker a moment late, and a batch that began before then stays empty.
const FIRST_BATCH_US = 20_000;

/** A frame runs on its page's thread, and a pop-up of the same origin on its opener's. That one's samples cover it. */
function sharesThread(): boolean {
  try {
    return isPage && (window !== top || Boolean(opener?.wasmscope));
  } catch {
    return false;
  }
}

/** Gives the function that hands in the samples so far. That gives the title of their batch. */
export function sampleJavaScript(session: Session): () => string | undefined {
  const kind = session.config.js && session.config.sampler;
  const sampler = kind && !sharesThread() ? SAMPLERS[kind](session) : undefined;
  if (!sampler) return () => undefined;
  let endBatch: (() => void) | undefined;
  let title: string | undefined;
  let dueAt = 0;
  let batches = 0;
  let lengthUs = FIRST_BATCH_US;
  let hasEnded = false;

  const turn = () => {
    const { known } = session.thread;
    const [endLast, lastTitle] = [endBatch, title];
    dueAt = nowUs() + lengthUs;
    lengthUs = Math.min(2 * lengthUs, sampler.batchUs);
    session.guard("Sampling JavaScript", () =>
      session.ownWork(() => {
        endBatch = undefined;
        // Begun before the last one ends, since a sampler that has stopped takes long to start.
        if (known && !hasEnded && !session.paused) {
          title = JSON.stringify({ wasmscope: session.hello(known), batch: ++batches, began: nowUs() });
          endBatch = sampler.begin(title);
        }
        endLast?.();
      }),
    );
    return lastTitle;
  };
  const turnIfDue = () => nowUs() >= dueAt && turn();
  const keepTurning = () => {
    if (hasEnded) return;
    turnIfDue();
    setTimer(keepTurning, (dueAt - nowUs()) / 1000 + 1);
  };
  const end = () => {
    hasEnded = true;
    turn();
  };
  if (sampler.worksWithinTasks) {
    session.on("slice", turnIfDue);
    session.on("runtime", turn);
  } else {
    // Its batches come late, and one that ends with its page never comes.
    session.on("idle", turn);
  }
  session.on("paused", turn);
  session.on("ending", end);
  session.on("stop", end);
  keepTurning();
  return turn;
}
