import { expect, test } from "vitest";
import { Rounds, type Timing } from "../../runtime_hooks/calibration/estimate";

const READ_NS = 100;

function timing(wholeNs: number, parts: Partial<Timing> = {}): Timing {
  return { wholeNs, chargedNs: wholeNs, seenNs: 0, calleeNs: wholeNs / 2, clockReads: 0, ...parts };
}

function roundsOf(pairs: [bare: Timing, probed: Timing][], hasTicker = true): Rounds {
  const rounds = new Rounds(hasTicker);
  for (const [bare, probed] of pairs) rounds.add({ bare, probed });
  return rounds;
}

function addedNs(rounds: Rounds): number | undefined {
  const cost = rounds.cost(READ_NS);
  return cost && cost.callerNs + cost.calleeNs;
}

const times = (count: number, bare: Timing, probed: Timing) =>
  Array.from({ length: count }, (): [Timing, Timing] => [bare, probed]);

test("the cost is what the probed loop takes longer, split as the recorder charged it", () => {
  const rounds = roundsOf(times(12, timing(20), timing(60, { calleeNs: 40 })));
  const { callerNs, calleeNs, bareShare } = rounds.cost(READ_NS) ?? {};
  expect([callerNs, calleeNs, bareShare]).toEqual([10, 30, 1 / 3].map((value) => expect.closeTo(value)));
});

test("a bare loop that lost its core does not hide a small cost", () => {
  const steady = times(3, timing(22), timing(33));
  const stalled = times(2, timing(400), timing(33));
  expect(addedNs(roundsOf([...steady, ...stalled, ...steady, ...steady]))).toBeCloseTo(11);
});

test("nor do most of them, on a busy machine", () => {
  const rounds = [...times(9, timing(400), timing(33)), ...times(3, timing(22), timing(33))];
  expect(addedNs(roundsOf(rounds))).toBeCloseTo(11);
});

test("one slow round on the ticker's clock does not outweigh many on the real one", () => {
  const real = times(11, timing(20), timing(260, { clockReads: 2 }));
  expect(addedNs(roundsOf([...real, [timing(90), timing(900)]]))).toBeCloseTo(40);
});

test("what ticks find in the probes is left to them, but never all of the cost", () => {
  expect(addedNs(roundsOf(times(12, timing(20), timing(60, { seenNs: 15 }))))).toBeCloseTo(25);
  expect(addedNs(roundsOf(times(12, timing(20), timing(60, { seenNs: 60 }))))).toBeCloseTo(10);
});

test("rounds in which no tick came do not dilute what the others saw", () => {
  const unticked = times(6, timing(20), timing(60, { chargedNs: 0, calleeNs: 0 }));
  expect(addedNs(roundsOf([...unticked, ...times(6, timing(20), timing(60, { seenNs: 15 }))]))).toBeCloseTo(
    25,
  );
});

test("readings of the real clock are no part of it, in either loop", () => {
  const [bare, probed] = [timing(70, { clockReads: 0.5 }), timing(260, { clockReads: 2 })];
  expect(addedNs(roundsOf(times(12, bare, probed), false))).toBeCloseTo(40);
});

test("rounds that show no cost are no measurement, and are made up for only so often", () => {
  const rounds = (count: number) => roundsOf(times(count, timing(30), timing(29)));
  expect([addedNs(rounds(0)), addedNs(rounds(12))]).toEqual([undefined, undefined]);
  expect([rounds(23).wantsMore, rounds(24).wantsMore]).toEqual([true, false]);
});

test("rounds on the real clock are enough only where there is no ticker", () => {
  const real = times(12, timing(20), timing(260, { clockReads: 2 }));
  expect([roundsOf(real).wantsMore, roundsOf(real, false).wantsMore]).toEqual([true, false]);
  expect(roundsOf([...real, ...times(5, timing(20), timing(60))]).wantsMore).toBe(false);
});
