// A worker that stores the time in the recorder's memory, and alerts the next probe to it.
import * as layout from "../assembly/recorder/layout";

export interface TickerStart {
  buffer: SharedArrayBuffer;
  timeOrigin: number;
}

const TICK_MS = 0.1;
const STALL_US = 2000;
const SLEEP_AFTER_US = 25_000;
// Each tick slows the app a little where two threads share a core, so a loop with no calls gets none.
const UNUSED_US = 2000;

function tick({ buffer, timeOrigin }: TickerStart): never {
  const view = new Float64Array(buffer);
  const ints = new Int32Array(buffer);
  const longs = new BigInt64Array(buffer);
  const alert = BigInt(layout.ALERT);
  const heartbeat = layout.HEARTBEAT / 4;
  const offset = performance.timeOrigin - timeOrigin;
  const now = () => Math.round((performance.now() + offset) * 1000);
  const read = (address: number) => view[address / 8] ?? 0;
  const write = (address: number, value: number) => {
    view[address / 8] = value;
  };
  const announce = (time: number) => {
    write(layout.TICKED_TIME, time);
    // One store, so that COUNT_MASK is cleared at the same instant.
    Atomics.store(longs, layout.LIMIT / 8, alert);
  };
  for (;;) {
    announce(layout.ASLEEP);
    Atomics.wait(ints, heartbeat, Atomics.load(ints, heartbeat));
    for (let time = now(), wantedAt = time, absentAt = 0; time - wantedAt < SLEEP_AFTER_US; ) {
      // Waking again would take longer than most of the profiler's own work.
      if (ints[layout.ABSENCES / 4] && !ints[layout.PARKED / 4]) absentAt = time;
      if (time - Math.max(read(layout.NOW), absentAt) > UNUSED_US) break;
      announce(time);
      const beat = Atomics.load(ints, heartbeat);
      Atomics.wait(ints, heartbeat, beat, TICK_MS);
      const gap = now() - time;
      time += gap;
      if (Atomics.load(ints, heartbeat) !== beat) wantedAt = time;
      write(layout.TICKING_TIME, read(layout.TICKING_TIME) + gap);
      if (gap > STALL_US) {
        write(layout.STALLED_TIME, read(layout.STALLED_TIME) + gap);
        write(layout.LONGEST_STALL, Math.max(read(layout.LONGEST_STALL), gap));
      }
    }
  }
}

addEventListener("message", (event: MessageEvent<TickerStart>) => {
  postMessage("ticking");
  tick(event.data);
});
