import { expect, test, vi } from "vitest";
import { Calibration } from "../../runtime_hooks/calibration/calibration";

const clock = vi.hoisted(() => ({ us: 0, timers: [] }));
vi.mock("../../runtime_hooks/platform", async (original) => ({
  ...(await original()),
  nowUs: () => clock.us,
  setTimer: (action) => clock.timers.push(action),
}));

function settledPause(calibration) {
  return Math.max(...Array.from({ length: 20 }, () => calibration.whileBusy("python")));
}

test("rounds come five times as often once they are asked to", () => {
  const host = { recorderIfStarted: undefined, paused: false, send() {}, guard: (_, action) => action() };
  const calibration = new Calibration(host);
  const usual = settledPause(calibration);
  calibration.rehearseOften();
  calibration.whileBusy("python");
  expect(usual / settledPause(calibration)).toBe(5);
});

function withPostponed(state = {}) {
  const recorder = {
    memory: { count: () => 0, timeInProbes: () => 0, float: () => 0 },
    beginRehearsal: () => true,
    endRehearsal() {},
    rehearseClock() {},
  };
  const host = { recorderIfStarted: recorder, send() {}, guard: (_, action) => action(), ...state };
  const [calibration, loop] = [new Calibration(host), vi.fn()];
  calibration.addLater({ kind: "slow", runtime: "dotnet", bare: loop, probed: loop });
  calibration.whileBusy("dotnet");
  calibration.whenIdle();
  expect(loop).not.toHaveBeenCalled();
  return { calibration, loop };
}

test("a postponed rehearsal runs once its time has come, on a thread that rests", () => {
  const { loop } = withPostponed();
  clock.timers.pop()();
  expect(loop).toHaveBeenCalled();
});

test("and on one that never rests", () => {
  const { calibration, loop } = withPostponed();
  clock.us += 3_000_000;
  calibration.whileBusy("dotnet");
  expect(loop).toHaveBeenCalled();
});

test("but not once the recording has stopped", () => {
  const { loop } = withPostponed({ stopped: true });
  clock.timers.pop()();
  expect(loop).not.toHaveBeenCalled();
});
