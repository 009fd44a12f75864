import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { isWaiting } from "./ask";
import { asFailure, type Failure } from "./collector";

const RETRY_MS = 1000;
const WAITING_MS = 50;

export interface Polled<Value> {
  data?: Value;
  failure?: Failure;
  refresh: () => void;
}

/** Loads again and again, never while the page is hidden or still waits for other answers. */
export function usePolling<Value>(
  load: () => Promise<Value>,
  pauseMs: (value: Value) => number,
): Polled<Value> {
  const [state, setState] = useState<{ data?: Value; failure?: Failure }>({});
  const [round, setRound] = useState(0);
  const lastSeen = useRef("");

  // Not after the first paint, which takes a fresh tab as long as the answer does.
  useLayoutEffect(() => {
    let timer = 0;
    let stopped = false;
    const later = (ms: number) => {
      if (stopped || !Number.isFinite(ms)) return;
      timer = window.setTimeout(() => (document.hidden || isWaiting() ? later(WAITING_MS) : poll()), ms);
    };
    const poll = async () => {
      const began = performance.now();
      try {
        const data = await load();
        const text = JSON.stringify(data);
        if (!stopped && text !== lastSeen.current) {
          lastSeen.current = text;
          setState({ data });
        }
        // The app being profiled runs on this machine too, so leave it most of the time.
        later(Math.max(pauseMs(data), 4 * (performance.now() - began)));
      } catch (error) {
        lastSeen.current = "";
        if (!stopped) setState(({ data }) => ({ data, failure: asFailure(error) }));
        later(RETRY_MS);
      }
    };
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [round]);

  return { ...state, refresh: () => setRound((value) => value + 1) };
}
