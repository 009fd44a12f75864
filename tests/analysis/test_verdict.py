"""A comparison's first lines, its source diffs, and what it can be given to compare."""

import base64
import gzip
import json
import re

import pytest
from markdown_it import MarkdownIt

from collector.analysis.source_diff import source_diff
from collector.model.profile import Function
from collector.model.timeline import Event
from collector.store.folder import Store
from collector.store.reader import open_profile
from tests.support.in_process import run
from tests.support.synthetic import Call, write_profile

OTHERS = {f"app.step{n}": 100 for n in range(9)}


def timed(path, milliseconds, **more):
    """Each function is called once, and takes so long."""
    calls, now = [], 0
    for function, time in milliseconds.items():
        calls.append(Call(function, now, now := now + round(time * 1000)))
    path.parent.mkdir(exist_ok=True)
    return write_profile(path, {"main": calls}, **more)


@pytest.fixture
def compare(tmp_path):
    def output(before, after, *options, expect=0, **new_info):
        paths = timed(tmp_path / "a.wprof", before), timed(tmp_path / "b.wprof", after, **new_info)
        return run("compare", *paths, *options, expect=expect).stdout

    return output


def test_time_leads_although_the_gate_is_on_calls_and_passes(compare):
    lines = compare({"app.dedupe": 10}, {"app.dedupe": 200}, "--fail-over", "10%").splitlines()
    assert lines[0] == (
        "Slower: app.dedupe takes 20 times as long. "
        "Time: 10.0 ms → 200 ms, 20 times as long. Calls: 1, unchanged."
    )
    assert lines[2].startswith("Gate passed") and "--metric time" in lines[2]


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ({"f": 100}, {"f": 120}, "No change in time beyond noise."),
        ({"f": 1}, {"f": 8}, "No change in time beyond noise."),
        ({"f": 200}, {"f": 50}, "Faster: f takes 75% less time."),
        ({"f": 100}, {"f": 150}, "Slower, with no one function to blame."),
        ({**OTHERS, "f": 20}, {**OTHERS, "f": 100}, "Slower in part: f takes 5.0 times as long."),
        ({**OTHERS}, {**OTHERS, "f": 500}, "Slower: f is new."),
        (OTHERS, dict.fromkeys(OTHERS, 250), "No change in time beyond noise."),
        ({**OTHERS, "f": 20}, {**dict.fromkeys(OTHERS, 250), "f": 400}, "Slower in part: f takes 20 times"),
    ],
)
def test_noise_is_told_from_change(compare, before, after, verdict):
    assert compare(before, after).startswith(verdict)


def test_a_slower_machine_is_named_as_a_guess(compare):
    assert "typically took 2.50 times as long" in compare(OTHERS, dict.fromkeys(OTHERS, 250))


def test_a_run_that_broke_off_is_not_called_faster(compare):
    assert compare({"f": 200}, {"f": 20}, complete=False).startswith("No verdict")
    document = json.loads(compare({"f": 200}, {"f": 20}, "--format", "json", complete=False))
    assert document["verdict"]["time"] is None


def test_the_apps_function_is_blamed_for_its_library_calls_however_long_the_runtime_starts(tmp_path):
    boot, dumps = (Function(name, "python", library=True) for name in ("boot", "json.dumps"))

    def profile(name, time):
        calls = [Call(boot, 0, 9_000_000), Call("app.save", 9_000_000, 9_000_000 + time)]
        calls[1].children = [Call(dumps, 9_000_000, calls[1].end_us)]
        return write_profile(tmp_path / name, {"main": calls})

    output = run("compare", profile("a.wprof", 4000), profile("b.wprof", 80_000), "--format", "json").stdout
    document = json.loads(output)
    (change,) = document["verdict"]["functions"]
    name = next(function["name"] for function in document["functions"] if function["id"] == change["id"])
    assert (name, change["time"], change["base_ms"], change["new_ms"]) == ("app.save", "slower", 4, 80)


def test_two_scripts_are_matched_and_the_edit_is_shown(tmp_path):
    def script(name, time, line, text):
        function = Function(f"{name}.dedupe", "python", name, f"{name}.py", line, source="key")
        options = {"target": f"cases/{name}.py"}
        return timed(tmp_path / f"{name}.wprof", {function: time}, sources={"key": text}, options=options)

    paths = (
        script("fast", 10, 1, "def dedupe():\n    seen = set()\nx = 1\n"),
        script("slow", 200, 2, "import os\ndef dedupe():\n    seen = []  # ``` <b>\nx = 2\n"),
    )
    result = run("compare", *paths)
    assert result.stdout.startswith("Slower: slow.dedupe takes 20 times as long.")
    assert "different scripts" in result.stderr
    diff = "     2  def dedupe():\n-    2      seen = set()\n+    3      seen = []  # ``` <b>\n"
    assert f"slow.dedupe was edited:\n{diff}\n" in result.stdout
    tokens = MarkdownIt().parse(run("compare", *paths, "--format", "markdown").stdout)
    assert [token.content for token in tokens if token.type == "fence"] == [diff]
    assert "seen" not in run("compare", *paths, "--no-source").stdout


@pytest.mark.parametrize(
    ("runtime", "text"),
    [
        ("python", "@cache\ndef f(\n  a,\n):\n  s = '''\nnot the end\n'''\n  return OLD\ndef g(): OLD\n"),
        ("python", "@cache\ndef f(\n  a,\n):\n  newer syntax!\n\n# no end\n  return OLD\ndef g(): OLD\n"),
        (
            "wasm",
            "int f(int a)\n{\n  if (a) { puts(\"}\"); }\n  // }\n  c = '}';\n\n\n"
            "  return OLD;\n}\nint g() { OLD; }",
        ),
    ],
)
def test_a_diff_covers_the_function_and_no_more(tmp_path, runtime, text):
    function = Function("f", runtime, line=1, source="key")
    base, new = (
        open_profile(
            timed(tmp_path / f"{word}.wprof", {function: 1}, sources={"key": text.replace("OLD", word)})
        )
        for word in ("one", "two")
    )
    edits = [(line.sign, line.base_line, line.new_line) for line in source_diff(base, new, function)]
    assert [edit for edit in edits if edit[0] != " "] == [("-", 8, None), ("+", None, 8)]
    assert source_diff(base, base, function) == []


def test_previous_is_the_run_before_the_latest():
    timed(Store().path_for("z"), {"f": 10}, started_at=2)
    assert "only one profile" in run("compare", "previous", "latest", expect=1).stderr
    timed(Store().path_for("m"), {"f": 999}, started_at=1)
    timed(Store().path_for("a"), {"f": 30}, started_at=3)
    assert "10.0 ms → 30.0 ms" in run("compare", "previous", "latest").stdout


def test_each_profile_gives_its_own_slowest_run(tmp_path):
    def profile(name, first, second):
        events = [
            Event(0, "section", "go", 0, first * 1000),
            Event(0, "section", "go", first * 1000, second * 1000),
        ]
        return timed(tmp_path / name, {"f": first, "g": second}, events=events)

    paths = profile("a.wprof", 50, 10), profile("b.wprof", 20, 90)
    for occurrence, times in (("slowest", "50.0 ms → 90.0 ms"), ("1", "50.0 ms → 20.0 ms")):
        assert (
            f"Time: {times}" in run("compare", *paths, "--section", "go", "--occurrence", occurrence).stdout
        )


def test_folders_are_paired_by_label(tmp_path):
    base, new = tmp_path / "base", tmp_path / "new"
    for path, label, time, started in [
        (base / "1.wprof", "sort", 500, 1),
        (base / "2.wprof", "sort", 10, 2),
        (base / "3.wprof", "load", 50, 3),
        (base / "4.wprof", "gone", 1, 4),
        (base / "plain.wprof", "", 7, 5),
        (new / "1.wprof", "load", 50, 6),
        (new / "3.wprof", "sort", 200, 7),
        (new / "plain.wprof", "", 7, 8),
    ]:
        timed(path, {"f": time}, label=label, started_at=started)
    gate = ("--metric", "time", "--fail-over", "50%")
    document = json.loads(run("compare", base, new, *gate, "--format", "json", expect=1).stdout)
    found = {one["label"]: (one["base"]["time_ms"], one["gate"]["passed"]) for one in document["comparisons"]}
    assert found == {"load": (50, True), "plain": (7, True), "sort": (10, False)}
    assert (document["only_in_base"], document["only_in_new"]) == (["gone"], [])
    summary = run("compare", base, new).stdout.splitlines()[:5]
    assert summary[3].startswith("  sort: Slower: f takes 20 times") and "only BASE" in summary[4]

    assert "two folders" in run("compare", base, new / "1.wprof", expect=2).stderr
    assert "same --label" in run("compare", base, tmp_path, expect=1).stderr
    (new / "broken.wprof").write_text("no")
    broken = run("compare", base, new, expect=1)
    assert "3 pairs" in broken.stdout and "broken.wprof" in broken.stderr


def test_an_html_file_holds_source_unless_told_not_to(tmp_path):
    function = Function("app.f", "python", "app", "app.py", 1, source="key")
    base, new = (
        timed(tmp_path / f"{time}.wprof", {function: time}, sources={"key": f"def f():\n    SECRET{time}\n"})
        for time in (10, 200)
    )

    def answers(*arguments):
        run(*arguments, "--format", "html", "-o", tmp_path / "out.html")
        page = (tmp_path / "out.html").read_text()
        packed = json.loads(re.search(r'id="exported-profile">(.*?)</script>', page)[1])["answers"]
        return b"".join(gzip.decompress(base64.b64decode(answer)) for answer in packed)

    for command in (("export", new), ("compare", base, new)):
        assert b"SECRET200" in answers(*command)
        assert b"SECRET" not in answers(*command, "--no-source")
    assert b"20 times as long" in answers("compare", base, new)
    assert "a profile's name" in run("compare", base, new, "-o", base, expect=2).stderr
