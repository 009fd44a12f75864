"""The UI's answers agree with the report and with each other, on random profiles."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from collector.model.costs import CallCost, Costs
from collector.model.profile import Function
from collector.model.timeline import Event
from collector.present.report.request import Request
from collector.present.report.views import report_document
from collector.present.views.answers import ANSWERS
from collector.present.views.question import Question, Scope
from collector.present.views.snapshot import Snapshot
from collector.present.views.subject import Subject
from collector.store.reader import open_profile
from tests.support.synthetic import Call, write_profile

FUNCTIONS = [Function(f"m{n % 3}.f{n}", "python", f"m{n % 3}", library=n >= 3) for n in range(6)]
COSTS = Costs(kinds={"python": CallCost(caller_ns=4000, callee_ns=3000)})
SEEDS = range(12)


def random_call(rng, start, depth=0):
    children, time = [], start + rng.randint(1, 90)
    for _ in range(rng.randint(0, 3 if depth < 3 else 1) if depth < 6 else 0):
        children.append(random_call(rng, time, depth + 1))
        time = children[-1].end_us + rng.randint(1, 90)
    return Call(rng.choice(FUNCTIONS), start, time, children)


def random_profile(rng, path):
    threads = {name: [random_call(rng, n * 100_000) for n in range(3)] for name in ("main", "worker")}
    events = [Event(0, "section", "step", n * 100_000, 50_000 + n) for n in (0, 2)]
    return open_profile(write_profile(path, threads, events=events, costs=rng.choice([None, COSTS])))


def ask(subject, name, scope, view="", **more):
    return ANSWERS[name](subject, Question(scope, view, **more))


def by_path(parent, function, *columns):
    """Threads are added together."""
    paths, figures = [], {}
    for above, last, *values in zip(parent, function, *columns, strict=True):
        paths.append((*(paths[above] if above >= 0 else ()), int(last)))
        figures[paths[-1]] = tuple(np.add(figures.get(paths[-1], 0), values).tolist())
    return figures


def rows(tree):
    return by_path(*(tree[name] for name in ("parent", "function", "calls", "self_us", "total_us")))


def of_report(records):
    return [[one["calls"], round(one["self_ms"] * 1000), round(one["total_ms"] * 1000)] for one in records]


def assert_views_agree(subject, scope):
    """Gives the top-down and the flat rows."""
    down, flat, up = (ask(subject, "tree", scope, view) for view in ("top-down", "flat", "bottom-up"))
    whole = down["whole_us"]
    assert down["self_us"].sum() == flat["self_us"].sum() == flat["whole_us"] == whole
    assert {path: figures for path, figures in rows(up).items() if len(path) == 1} == rows(flat)
    assert sum(module["self_us"] for module in ask(subject, "modules", scope)["rows"]) == whole
    overview = ask(subject, "overview", scope)
    assert overview["whole_us"] == ask(subject, "causes", scope)["whole_us"] == whole
    assert all(
        rows(flat)[one["function"],][:2] == (one["calls"], one["self_us"]) for one in overview["hottest"]
    )

    flame = ask(subject, "flame", scope)
    (bars,) = flame["tracks"]
    assert flame["extent"] == whole
    widths = dict(zip(bars["key"], bars["end"] - bars["start"], strict=True))
    assert widths == {key: total for key, total in zip(down["key"], down["total_us"], strict=True) if total}

    # Every call is on the timeline here, so the slowest ones are as many as were counted.
    calls = ask(subject, "neighbours", scope)["totals"]["calls"]
    for function in range(len(calls)):
        assert len(ask(subject, "slowest", scope, function=function)["start"]) == min(calls[function], 8)
    return rows(down), rows(flat)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_views_show_the_reports_figures(seed, tmp_path):
    profile = random_profile(random.Random(seed), tmp_path / "run.wprof")
    subject, ids = Subject(Snapshot(profile)), {one.name: n for n, one in enumerate(profile.functions)}
    for section, occurrence in ((None, None), ("step", None), ("step", "slowest")):
        scope = Scope(section=section, occurrence=occurrence)
        request = Request.of(profile, None, section, occurrence)
        report = report_document(request)
        function = [ids[one["name"]] for one in report["functions"]]
        parent = [-1 if node["parent"] is None else node["parent"] for node in report["nodes"]]
        called = [function[node["function"]] for node in report["nodes"]]
        down, flat = assert_views_agree(subject, replace(scope, libraries="shown"))
        assert down == by_path(parent, called, *zip(*of_report(report["nodes"]), strict=True))
        assert flat == {
            (n,): tuple(one) for n, one in zip(function, of_report(report["functions"]), strict=True)
        }

        # The text report folds as the UI does.
        down, flat = assert_views_agree(subject, scope)
        tree, charged = request.folded, Counter()
        assert down == by_path(tree.parent, tree.function, tree.calls, tree.self_us, tree.total_us)
        for number, own in zip(request.charged.function, request.charged.self_us, strict=True):
            charged[number,] += own
        assert {path: own for path, (_, own, _) in flat.items()} == charged
    everything = Scope((0, profile.info.duration_us))
    assert assert_views_agree(subject, everything) == assert_views_agree(subject, Scope())


@pytest.mark.parametrize("seed", SEEDS)
def test_only_a_focus_changes_the_total_and_it_says_so(seed, tmp_path):
    rng = random.Random(seed)
    subject = Subject(Snapshot(random_profile(rng, tmp_path / "run.wprof")))
    scope = Scope(thread=rng.choice([None, 1]), raw=rng.random() < 0.3)
    for _ in range(4):
        scope = replace(scope, libraries=rng.choice([None, "folded", "shown"]))
        before = ask(subject, "tree", scope, "top-down")
        node = rng.randrange(len(before["key"]))
        function = before["function"][node]
        path = f"focus:{before['key'][node]}:{function}"
        step = rng.choice([path, path, f"focus-function:{function}", f"hide:{function}", "collapse", "fold"])
        scope = replace(scope, steps=(*scope.steps, step))
        assert_views_agree(subject, scope)
        whole = ask(subject, "tree", scope, "top-down")["whole_us"]
        if step == path:
            assert whole == before["total_us"][node]
        if whole != before["whole_us"]:
            assert step.startswith("focus")
            assert "leaves out" in ask(subject, "scope", scope)["notes"][-1]


@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_swap_changes_the_sides_and_nothing_else(seed, tmp_path):
    rng = random.Random(seed)
    first, second = (Snapshot(random_profile(rng, tmp_path / name)) for name in ("a.wprof", "b.wprof"))
    scope = Scope(section=rng.choice([None, "step"]), steps=("hide:1",))
    straight, swapped = Subject(first, second), Subject(second, first, swapped=True)
    assert ask(straight, "functions", scope)["name"] == ask(swapped, "functions", scope)["name"]
    one, other = (ask(subject, "tree", scope, "top-down") for subject in (straight, swapped))
    assert rows(one) == rows(other | other["base"])
    assert set(one["key"]) == set(other["key"])
