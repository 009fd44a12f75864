"""The real recorder, on a clock that moves only when it is told to."""

from tests.support.typescript import evaluate

ON_THE_TICKER = """
import {
  ALERT, CHECK_EVERY, LIMIT, NODE_SIZE, NODES, OWN_TIME, TICKED_TIME,
} from "hooks/assembly/recorder/layout";
import { columnsOf, OWN_TIME_COLUMN } from "hooks/recorder/memory";
import { createRecorder } from "hooks/recorder/recorder";

let nowUs = 1000;
let rehearsals = 0;
let hostUs = 0;
const selfUs = {};
const recorder = createRecorder({
  shared: true,
  minDurationUs: 200,
  performanceNow: () => nowUs / 1000,
  sliceBegan: () => (nowUs += hostUs),
  rehearse: () => (rehearsals++, 100_000),
  sendSlice({ counters }) {
    nowUs += hostUs;
    for (let at = 0; at < counters.length; at += columnsOf(recorder.memory))
      selfUs[counters[at]] = counters[at + OWN_TIME_COLUMN];
  },
});
function tick(us) {
  nowUs += us;
  new Float64Array(recorder.buffer)[TICKED_TIME / 8] = nowUs;
  new Int32Array(recorder.buffer)[LIMIT / 4] = ALERT;
}
function call(times) {
  for (let made = 0; made < times; made++) recorder.enter(2), recorder.leave(2);
}
tick(0);
"""


def test_a_section_that_ends_in_our_own_work_keeps_the_time_since_the_last_tick(tmp_path):
    steps = """
        recorder.enter(1);
        call(1000);
        tick(100);
        nowUs += 70;
        recorder.beginAbsence();
        nowUs += 9;
        recorder.boundary();
        recorder.endAbsence();
        export default [selfUs[0], recorder.memory.float(OWN_TIME)];
    """
    assert evaluate(ON_THE_TICKER + steps, tmp_path) == [170, 9]


def test_a_long_probe_keeps_the_ticks_that_come_after_its_first_look(tmp_path):
    steps = """
        recorder.enter(1);
        call(1000);
        const probe = (late) => (tick(100), recorder.beginProbe(), tick(30), late(2));
        probe(recorder.enterLate);
        probe(recorder.leaveLate);
        tick(7);
        recorder.leave(1);
        recorder.flushIdle();
        const inProbes = [0, 1].map((node) => recorder.memory.timeInProbes(NODES + node * NODE_SIZE));
        export default [selfUs[0], selfUs[1], inProbes];
    """
    assert evaluate(ON_THE_TICKER + steps, tmp_path) == [137, 130, [30, 30]]


def test_a_rest_brings_the_next_rehearsal_no_nearer(tmp_path):
    steps = """
        for (let burst = 0; burst < 10; burst++) tick(1_000_000), call(2 * CHECK_EVERY);
        const afterBursts = rehearsals;
        for (let step = 0; step < 300; step++) tick(1000), call(CHECK_EVERY);
        export default [afterBursts, rehearsals];
    """
    assert evaluate(ON_THE_TICKER + steps, tmp_path) == [1, 4]


def test_the_first_call_after_a_rest_is_not_charged_for_opening_a_slice(tmp_path):
    steps = """
        hostUs = 500;
        for (let turn = 0; turn < 3; turn++) {
          nowUs += 50_000;
          recorder.enter(1);
          nowUs += 10;
          recorder.leave(1);
        }
        recorder.flushIdle();
        export default [selfUs[0], recorder.memory.float(OWN_TIME)];
    """
    assert evaluate(ON_THE_TICKER + steps, tmp_path) == [30, 4 * 500]


STRAY_LEAVE = """
import { REHEARSED_FUNCTION } from "hooks/assembly/recorder/layout";
import { createRecorder } from "hooks/recorder/recorder";

const nodes = [];
const recorder = createRecorder({
  shared: false, minDurationUs: 0, performanceNow: () => 1, sliceBegan() {}, rehearse: () => Infinity,
  sendSlice: (slice) => nodes.push(...slice.nodes),
});
recorder.enter(7);
recorder.beginRehearsal();
recorder.leave(7);
recorder.enter(REHEARSED_FUNCTION);
recorder.leave(REHEARSED_FUNCTION);
recorder.endRehearsal();
recorder.enter(8);
recorder.flushIdle();
export default nodes;
"""


def test_a_stray_leave_does_not_bring_a_rehearsal_into_the_tree(tmp_path):
    assert evaluate(STRAY_LEAVE, tmp_path) == [-1, 7, 0, 8]


def test_work_between_the_two_ends_of_a_probe_keeps_its_ticks(tmp_path):
    steps = """
        recorder.enter(1);
        call(1000);
        tick(100), recorder.beginProbe(), tick(30), recorder.endProbe();
        recorder.beginProbe(), recorder.endProbe(), tick(7);
        recorder.leave(1);
        recorder.flushIdle();
        export default [selfUs[0], recorder.memory.timeInProbes(NODES)];
    """
    assert evaluate(ON_THE_TICKER + steps, tmp_path) == [137, 30]
