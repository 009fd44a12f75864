import { expect, test } from "vitest";
import { Calibration } from "../../runtime_hooks/calibration/calibration";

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
