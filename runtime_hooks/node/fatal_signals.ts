// Hears the signals that would end the process, in the relay. A listener on the main thread would not run while
// the app is busy, so that Ctrl-C would no longer stop a loop; and libraries count those listeners.
import { constants } from "node:os";

interface SignalHandle {
  onsignal(): void;
  start(signal: number): void;
  close(): void;
}

export class FatalSignals {
  private readonly handles = new Map<NodeJS.Signals, SignalHandle>();

  /** `die` lets the signal have its effect. */
  constructor(private readonly onSignal: (die: () => void) => void) {}

  /** Guards these, and no others. */
  guard(signals: NodeJS.Signals[]): void {
    for (const signal of this.handles.keys()) if (!signals.includes(signal)) this.release(signal);
    // Workers have no public way to hear a signal.
    const { Signal } = Reflect.get(process, "binding")("signal_wrap") as { Signal: new () => SignalHandle };
    for (const signal of signals.filter((each) => !this.handles.has(each))) {
      const handle = new Signal();
      handle.onsignal = () =>
        this.onSignal(() => {
          this.release(signal);
          process.kill(process.pid, signal);
        });
      handle.start(constants.signals[signal]);
      this.handles.set(signal, handle);
    }
  }

  private release(signal: NodeJS.Signals): void {
    this.handles.get(signal)?.close();
    this.handles.delete(signal);
  }
}
