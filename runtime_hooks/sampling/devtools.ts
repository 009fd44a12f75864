// The engine's own sampler. It runs only while a driver has sent `Profiler.enable`, and that driver passes each
// `Profiler.consoleProfileFinished` on to the collector.
import type { Sampler } from "./sampler";

interface ProfilingConsole {
  profile?: (title: string) => void;
  profileEnd?: (title: string) => void;
}

export function devtoolsSampler(): Sampler | undefined {
  const { profile, profileEnd } = console as ProfilingConsole;
  if (!profile || !profileEnd) return undefined;
  return {
    batchUs: 1_000_000,
    worksWithinTasks: true,
    begin(title) {
      profile.call(console, title);
      return () => profileEnd.call(console, title);
    },
  };
}
