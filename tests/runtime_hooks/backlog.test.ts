import { expect, test } from "vitest";
import type { Numbered } from "../../runtime_hooks/protocol";
import { Backlog } from "../../runtime_hooks/transport/backlog";

const LIMIT = 20_000;

/** Adds node `seq - 1`, and raises the running total of node 0 to `seq`. */
function slice(seq: number): Numbered {
  return {
    type: "slice",
    seq,
    start: seq,
    end: seq + 1,
    firstNode: seq - 1,
    nodes: Int32Array.of(-1, seq),
    counterNames: ["calls", "resumes", "self_us"],
    counters: Float64Array.of(0, seq, 0, seq),
    firstSpan: 100 * (seq - 1),
    spanCount: 100,
    spans: new Uint8Array(1600),
    stack: new Float64Array(),
    health: { repaired: 0, tooDeep: 0, ticking: 0, stalled: 0, longestStall: 0 },
  };
}

function take(backlog: Backlog): Numbered[] {
  const taken: Numbered[] = [];
  backlog.drain((message) => taken.push({ ...message }) > 0);
  return taken;
}

function takeAll(backlog: Backlog): Numbered[] {
  const taken: Numbered[] = [];
  while (backlog.isWaiting) {
    taken.push(...take(backlog));
    backlog.forgetUpTo(Number.POSITIVE_INFINITY);
  }
  return taken;
}

test("an absent collector costs bounded memory, and neither counts nor nodes", () => {
  const backlog = new Backlog(LIMIT);
  for (let seq = 1; seq <= 2000; seq++) backlog.add(slice(seq));
  const slices = takeAll(backlog).filter((message) => message.type === "slice");
  expect(slices.length).toBeLessThan(200);
  expect(slices.reduce((sum, { spans }) => sum + spans.length, 0)).toBeLessThanOrEqual(LIMIT);
  expect(slices.at(-1)?.counters[1]).toBe(2000);
  const functions = slices.flatMap(({ nodes }) => [...nodes].filter((value) => value > 0));
  expect(functions).toEqual(Array.from({ length: 2000 }, (_, index) => index + 1));
});

test("after a reconnection, only what did not arrive is sent again", () => {
  const backlog = new Backlog(LIMIT);
  for (const seq of [1, 2, 3, 4]) backlog.add(slice(seq));
  take(backlog);
  backlog.forgetUpTo(1);
  backlog.rewindTo(2);
  expect(take(backlog).map(({ seq }) => seq)).toEqual([3, 4]);
});

test("dropped events are counted", () => {
  const backlog = new Backlog(0);
  for (const seq of [1, 2, 3, 4]) backlog.add({ type: "event", kind: "mark", name: "m", start: 0, seq });
  const first = take(backlog);
  backlog.forgetUpTo(1);
  expect([...first, ...take(backlog)]).toMatchObject([
    { type: "event" },
    { type: "dropped", count: 3, seq: 4 },
  ]);
});

// As in WebKit, where nothing leaves while the page is busy, and a click is reported after its long task.
test.each<Numbered>([
  { type: "event", kind: "mark", name: "m", start: 0, seq: 21 },
  { type: "source", key: "app.py", text: "pass", seq: 21 },
])("slices that fill the backlog leave room for a small $type", (message) => {
  const backlog = new Backlog(LIMIT);
  for (let seq = 1; seq <= 20; seq++) backlog.add(slice(seq));
  backlog.add(message);
  const taken = takeAll(backlog);
  expect(taken.at(-2)).toMatchObject({ type: "slice", spans: { length: 0 } });
  expect(taken.at(-1)).toEqual(message);
});

test("the room for events is bounded, and is free again once they have left", () => {
  const backlog = new Backlog(LIMIT);
  const keptOfFlood = () => {
    for (let seq = 1; seq <= 20; seq++) backlog.add(slice(seq));
    for (let seq = 21; seq <= 1000; seq++)
      backlog.add({ type: "event", kind: "mark", name: "m", start: 0, seq });
    return takeAll(backlog).filter(({ type }) => type === "event").length;
  };
  const kept = keptOfFlood();
  expect(kept).toBeGreaterThan(0);
  expect(kept).toBeLessThan(20);
  expect(keptOfFlood()).toBe(kept);
});
