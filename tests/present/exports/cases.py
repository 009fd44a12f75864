"""The profiles that every format must carry, and what `collector report` says of them."""

import json
from collections import defaultdict
from functools import cache

from collector.model.profile import Function
from collector.model.timeline import Event
from collector.present.exports.exporter import ExportOptions
from collector.present.exports.registry import EXPORTERS, export_stream
from collector.store.reader import open_profile
from tests.support.command import collector
from tests.support.recording import PYODIDE, write_app
from tests.support.synthetic import Call, write_profile

AWKWARD_NAMES = [
    "core::array<[u8; 32]>::map",
    "say(\"hi\", 'there')",
    "two\nlines\r\tand a tab",
    "<img src=x onerror=alert(1)>&amp;",
    "100% %d %s %(a)s {0}",
    "back\\slash\\n\\x3b",
    "größe.计算.🙂\u2028",
    "`a`|b 12",
    "std::vector<int>::push_back(int const&)",
]
DEEP = 1500
EVENTS = [
    Event(0, "navigation", "load", -400, 500),
    Event(0, "resource", "a.wasm", 10, 300, {"bytes": 5, "cached": False, "ratio": float("nan")}),
    Event(0, "resource", "b.wasm", 200, 300),
    Event(0, "section", "sort <all>", 1000, 4000),
    Event(0, "mark", "domComplete", 1500),
    Event(0, "exception", "KeyError", 1600, 0, {"message": '"k"'}),
    Event(0, "memory", "pyodide", 0, 0, {"bytes": 1 << 20}),
    Event(0, "memory", "pyodide", 2000, 0, {"bytes": 3 << 30}),
]
SORT = Function("app.grid.sort", "python", "app.grid", "app/grid.py", 12)
NATIVE = Function("memcpy", "wasm", "core.wasm", index=7)
RECORDED_APP = {
    "index.html": """<script type="module">
        const worker = new Worker("app.js", { type: "module" });
        await Promise.all([new Promise((done) => (worker.onmessage = done)), import("./app.js")]);
        window.done = true;
    </script>""",
    "app.js": """
        import { loadPyodide } from "/pyodide/pyodide.mjs";
        const pyodide = await loadPyodide();
        pyodide.FS.writeFile("app.py", await (await fetch("app.py")).text());
        await pyodide.runPythonAsync("import app; await app.main()");
        postMessage("done");
    """,
    "app.py": """
import asyncio

def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)

def dive(depth):
    return dive(depth - 1) if depth else sum(range(20_000))

def squares(count):
    for n in range(count):
        yield sum(range(n * n))

def fail():
    raise ValueError(sum(range(20_000)))

async def main():
    fib(13)
    await asyncio.sleep(0)
    dive(200)
    sorted(squares(100), key=lambda n: -n)
    try:
        fail()
    except ValueError:
        pass
""",
}


def _nested(names, start, end):
    call = Call(names[-1], start + len(names), end - len(names))
    for level in reversed(range(len(names) - 1)):
        call = Call(names[level], start + level, end - level, [call])
    return call


def write_case(name, folder):
    path = folder / f"{name}.wprof"
    if name == "recorded":
        app = write_app(folder / "app", RECORDED_APP)
        options = ("--pyodide", PYODIDE, "--until", "window.done", "--min-duration", "0", "--include", "app")
        collector("record", app, "-o", path, "--no-js", *options)
        return path
    if name == "plain":
        sort = Call(SORT, 1100, 4100, [Call("app.key", 1200, 1500), Call(NATIVE, 1500, 2750)])
        calls = [Call("app.load", 0, 900, [Call("app.key", 100, 150)]), Call("app.main", 1000, 5000, [sort])]
        return write_profile(path, {"main": calls}, events=EVENTS, started_at=1.7e9)
    if name == "equal-times":
        empty = [Call("app.nothing", 10, 10, [Call("app.less", 10, 10)]), Call("app.nothing", 10, 10)]
        inner = Call("app.middle", 10, 50, [Call("app.inner", 10, 50, [Call("app.last", 50, 50)])])
        calls = [
            Call("app.outer", 10, 50, [*empty, inner]),
            Call("app.next", 50, 80),
            Call("app.end", 80, 80),
        ]
        return write_profile(path, {"main": calls})
    if name == "deep":
        calls = [_nested(["app.down"] * DEEP, 0, 9000), _nested(["app.even", "app.odd"] * 20, 9000, 9900)]
        return write_profile(path, {"main": calls})
    if name == "threads":
        threads = {
            "main": [Call("app.main", 0, 700, [Call("app.shared", 100, 300)])],
            "idle": [],
            "worker": [Call("app.work", 50, 2000, [Call("app.shared", 200, 1200)])],
        }
        return write_profile(path, threads)
    if name == "incomplete":
        stuck = Call("app.main", 100, None, [Call("app.step", 200, 300), Call("app.step", 400, None)])
        calls = [Call("app.load", 0, 50), stuck]
        return write_profile(path, {"main": calls}, duration_us=3000, complete=False, end_reason="")
    assert name == "names"
    inner = [Call(text, 100 * n, 101 * n + 7) for n, text in enumerate(AWKWARD_NAMES, 1)]
    return write_profile(path, {'a "thread"; 100%': [Call("app.main", 0, 2000, inner)]}, url="not a url")


CASES = ["plain", "equal-times", "deep", "threads", "incomplete", "names", "recorded"]


def export(path, name, **options):
    target = path.with_name(path.stem + EXPORTERS[name].suffix)
    target.write_bytes(b"".join(export_stream(open_profile(path), name, ExportOptions(**options))))
    return target


@cache
def report(path, *arguments):
    return json.loads(collector("report", path, "--format", "json", *arguments).stdout)


def reported(path, *columns, arguments=()):
    """Per function name, these columns of the report: calls, self or total."""
    sums = defaultdict(lambda: [0] * len(columns))
    for function in report(path, *arguments)["functions"]:
        figures = {
            "calls": function["calls"],
            "self": round(function["self_ms"] * 1000),
            "total": round(function["total_ms"] * 1000),
        }
        for place, column in enumerate(columns):
            sums[function["name"]][place] += figures[column]
    return without_zeros(sums)


@cache
def real_nodes(path):
    """The report's nodes, with the times that a timeline has.

    A recorded profile's are corrected in the report, so there they are added up from the stored calls.
    """
    profile, nodes = open_profile(path), report(path)["nodes"]
    if profile.overhead is None:
        return nodes
    assert len(nodes) == len(profile.tree)
    total = [0] * len(nodes)
    for thread in range(len(profile.threads)):
        for spans in profile.detail.spans(thread):
            for node, length in zip(
                spans.node.tolist(), (spans.end_us - spans.start_us).tolist(), strict=True
            ):
                total[node] += length
    own = list(total)
    for node in nodes:
        if node["parent"] is not None:
            own[node["parent"]] -= total[node["id"]]
    # What a timeline holds beyond the raw times is the profiler's own work.
    extra = [own[node["id"]] - round(node["raw_self_ms"] * 1000) for node in nodes]
    assert min(extra) >= 0 and sum(extra) <= profile.overhead.own_us
    return [
        {**node, "self_ms": own[at] / 1000, "total_ms": total[at] / 1000} for at, node in enumerate(nodes)
    ]


def on_timeline(path):
    """Per function name: its bars, and its own time in them."""
    names = [function["name"] for function in report(path)["functions"]]
    return tally(
        (names[node["function"]], node["calls"] + node["resumes"], round(node["self_ms"] * 1000))
        for node in real_nodes(path)
    )


def without_zeros(figures):
    return {name: tuple(values) for name, values in figures.items() if any(values)}


def tally(rows):
    """Add up rows of a name and its figures."""
    sums = {}
    for name, *figures in rows:
        sums[name] = [a + b for a, b in zip(sums.get(name, [0] * len(figures)), figures, strict=True)]
    return without_zeros(sums)
