"""Probes written in line give the tree, and the times, that calls to the recorder give."""

import base64
from pathlib import Path

import pytest
import wasmtime

from collector.capture.instrument.rewriter import Engine, rewrite
from collector.capture.instrument.scan import Exceptions
from collector.wasm.parser import parse_module
from tests.capture.instrument.apps import serving
from tests.capture.instrument.programs import Program
from tests.support.typescript import bundled

HERE = Path(__file__).parent
# Whether the probes are in line, and whether the module is run as its twin.
KINDS = {"called": (False, False), "portable": (True, False), "inline": (True, True)}
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.fixture(scope="module")
def page(chromium, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("empty")) as url, chromium.new_page() as page:
        page.goto(url)
        page.add_script_tag(content=bundled(HERE / "recorded_runs.ts"))
        yield page


def probed(data, kind, selected=range(1000), exceptions=Exceptions.EXNREF):
    inline, as_twin = KINDS[kind]
    module = rewrite(parse_module(data), "hash", selected, Engine(exceptions, inline)).data
    return {"module": base64.b64encode(module).decode(), "asTwin": as_twin}


def play(page, data, kind, body, **options):
    """`body` has `run`, and `load(imports)`, which gives the exports."""
    data = bytes(wasmtime.wat2wasm(data)) if isinstance(data, str) else data
    script = f"""async ({{ module, asTwin }}) => {{
      const run = new Run();
      const load = (imports) => run.instantiate(module, asTwin, imports);
      {body};
      return run.finish();
    }}"""
    result = page.evaluate(script, probed(data, kind, **options))
    assert (result["clockReads"], result["repaired"]) == (0, 0)
    return result


def calls(result):
    return {path: figures[0] for path, figures in result["tree"].items() if figures[0]}


@pytest.mark.parametrize("pauses", [False, True])
def test_programs_that_know_their_own_stack(page, pauses):
    total = clock_reads = 0
    for seed in range(60):
        program, exceptions = Program(seed), (Exceptions.LEGACY, Exceptions.EXNREF)[seed % 2]
        called, portable, inline = (
            page.evaluate(
                "input => recordProgram(input)",
                {**probed(program.data, kind, program.selected, exceptions), "pauses": pauses},
            )
            for kind in KINDS
        )
        assert called == portable == inline, f"seed {seed}"
        assert "wrong stack" not in inline["log"], f"seed {seed}"
        total += sum(calls(inline).values())
        clock_reads += inline["clockReads"]
    assert total > (700 if pauses else 2000)
    assert clock_reads < total / 4


@each_kind
def test_tail_calls_and_memory64(page, kind):
    result = play(page, (HERE / "fixtures/features.wat").read_text(), kind, "load({}).run(null)")
    assert calls(result) == {"3": 1, "3 0": 500_001, "3 1": 500_000, "3 2": 1}


@each_kind
def test_stacks_that_jspi_resumes_under_other_callers(page, kind):
    """The first stack starts under `work`, function 1, and goes on from the event loop."""
    body = """
      const exports = load({ host: { sleep: new WebAssembly.Suspending(async (n) => n) } });
      const start = WebAssembly.promising(exports.run);
      for (let call = 0; call < 9; call++) exports.other();
      await start(5);
      run.recorder.enter(run.firstId + 4);
      run.recorder.enter(run.firstId + 1);
      const first = start(3);
      run.recorder.unwindTo(0);
      await Promise.all([first, start(2)]);
      exports.other();
    """
    result = play(page, (HERE / "fixtures/sleeper.wat").read_text(), kind, body)
    started_inside = {"4 1 3": 1, "4 1 3 2": 1}
    assert calls(result) == {"4": 11, "4 1": 11, **started_inside, "3": 2, "3 2": 9, "3 2 1": 10}


@each_kind
def test_asyncify_rewinding_counts_as_resumes(page, kind):
    body = """
      const sleep = (value) => {
        if (exports.asyncify_get_state()) return exports.asyncify_stop_rewind(), value;
        new Int32Array(exports.memory.buffer, 16).set([24, 1024]);
        exports.asyncify_start_unwind(16);
      };
      const exports = load({ host: { sleep } });
      for (exports.run(50); exports.asyncify_get_state(); exports.run(50)) {
        exports.asyncify_stop_unwind();
        exports.asyncify_start_rewind(16);
      }
    """
    result = play(page, (HERE / "fixtures/sleeper-asyncify.wasm").read_bytes(), kind, body)
    assert sorted(figures[:2] for figures in result["tree"].values()) == [[1, 50], [50, 0], [50, 50]]


STEPS = """(module
  (import "host" "step" (func $step))
  (func $inner (call $step))
  (func $outer (export "outer") (call $inner) (call $inner) (call $inner) (call $inner)))"""


@each_kind
def test_counting_can_stop_and_start_in_the_middle_of_a_call(page, kind):
    body = """
      const steps = [null, null, null, null, true, null, false, null].values();
      const { outer } = load({ host: { step() {
        const paused = steps.next().value;
        if (typeof paused === "boolean") run.recorder.setPaused(paused);
      } } });
      outer(), outer(), outer();
    """
    assert calls(play(page, STEPS, kind, body)) == {"2": 3, "2 1": 4 + 1 + 1 + 4}


USE_UP_THE_PAUSES_NODES = (
    "for (let id = 1; id <= 60_000; id++) run.recorder.enter(id), run.recorder.leave(id);"
)


@pytest.mark.parametrize(
    ("before", "slow_entries"),
    [("", 2), (USE_UP_THE_PAUSES_NODES, 500), (f"{USE_UP_THE_PAUSES_NODES} rest();", 2)],
    ids=["at first", "with no node left", "after a rest"],
)
def test_probes_in_a_pause_are_fast_while_it_has_nodes(page, before, slow_entries):
    body = f"""
      const {{ recorder }} = run;
      const {{ outer }} = load({{ host: {{ step() {{}} }} }});
      const rest = () => {{
        recorder.flushIdle();
        for (let call = 0; call < 1000; call++) recorder.enter(1), recorder.leave(1);
      }};
      recorder.setPaused(true);
      {before}
      for (let call = 0; call < 100; call++) outer();
      recorder.setPaused(false);
      outer();
    """
    result = play(page, STEPS, "inline", body)
    assert result["tree"] == {"2": [1, 0, 0], "2 1": [4, 0, 0]}
    assert result["slowEntries"] == slow_entries + 2


@each_kind
def test_a_stack_that_was_suspended_before_a_pause_counts_nothing_in_it(page, kind):
    body = """
      const exports = load({ host: { sleep: new WebAssembly.Suspending(async (n) => n) } });
      const running = WebAssembly.promising(exports.run)(5);
      run.recorder.setPaused(true);
      await running;
      run.recorder.setPaused(false);
      exports.other();
    """
    result = play(page, (HERE / "fixtures/sleeper.wat").read_text(), kind, body)
    assert calls(result) == {"3": 1, "3 2": 1, "4": 1, "4 1": 1}


@each_kind
def test_the_profilers_own_work_and_waiting_are_charged_to_no_function(page, kind):
    body = """
      const { recorder } = run;
      const absences = [
        () => (recorder.beginAbsence(), run.tick(1000), recorder.endAbsence()),
        () => (recorder.setParked(true), run.tick(1000), recorder.setParked(false)),
        () => (recorder.beginRehearsal(), recorder.enter(9), run.tick(1000), recorder.endRehearsal()),
        () => {},
      ].values();
      const step = () => (run.tick(100), absences.next().value(), run.tick(100));
      const { outer } = load({ host: { step } });
      run.tick(100);
      outer();
    """
    result = play(page, STEPS, kind, body)
    assert result["tree"] == {"2": [1, 0, 0], "2 1": [4, 0, 800]}
    assert result["spans"] == 5


def test_a_tick_that_comes_during_a_probe_is_known_to_be_the_probes(page):
    module = """(module
      (import "host" "step" (func $step))
      (func $inner)
      (func (export "outer") (call $inner) (call $step) (call $inner) (call $step) (call $inner)
        (call $step) (call $inner) (call $step) (call $inner)))"""
    body = """
      const steps = [
        () => run.tick(100), () => run.tickInNextProbe(30), () => run.tick(200), () => run.tickInNextProbe(7),
      ].values();
      run.tick(100);
      load({ host: { step: () => steps.next().value() } }).outer();
    """
    result = play(page, module, "inline", body)
    assert result["tree"] == {"2": [1, 0, 337], "2 1": [5, 0, 0]}
    assert result["inProbesUs"] == 37


@each_kind
def test_calls_beyond_the_deepest_frame_are_counted(page, kind):
    body = """
      const { outer } = load({ host: { step() {} } });
      for (let level = 0; level < 65_534; level++) run.recorder.enter(run.firstId);
      outer(), outer();
      run.recorder.unwindTo(0);
      outer();
    """
    counted = calls(play(page, STEPS, kind, body))
    assert sum(counted.values()) == 65_534 + 3 * 5
    assert (counted["2"], counted["2 1"]) == (1, 4)


@each_kind
def test_calls_beyond_the_last_path_are_counted(page, kind):
    body = """
      const { outer } = load({ host: { step() {} } });
      const { enter, leave } = run.recorder;
      // All the paths but one, which `outer` gets.
      for (let id = 1; id < 2 ** 19; id++) enter(id), leave(id);
      outer(), outer();
      const finish = run.finish.bind(run);
      run.finish = () => {
        const { tree, ...rest } = finish();
        const ofModule = Object.entries(tree).filter(([path]) => /(^| )[12]$/.test(path));
        return { ...rest, tree: Object.fromEntries(ofModule) };
      };
    """
    assert sorted(calls(play(page, STEPS, kind, body)).values()) == [2, 8]
