"""Runs the test app under `collector serve`, and says what its profile must hold."""

from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

from collector.store.reader import open_profile
from tests.support.recording import Report, eventually, serve

CLICKS = 3
# Nesting, as read from the source: each line is a call path and its count.
EXPECTED_PATHS = """
Recursion.Run 1
Recursion.Run > Recursion.Even 1
Recursion.Run > Recursion.Even > Recursion.Odd 1
Recursion.Run > Recursion.Even > Recursion.Odd > Recursion.Even 1
Recursion.Run > Recursion.Even > Recursion.Odd > Recursion.Even > Recursion.Odd 1
Recursion.Run > Recursion.Even > Recursion.Odd > Recursion.Even > Recursion.Odd > Recursion.Even 1
Tiny.Run 1
Tiny.Run > Tiny.Add 1000000
Tiny.Run > Tiny.Rare 1000
Tiny.Run > Tiny.Late 1000
Inlined.Run 1
Inlined.Run > Inlined.Outer 6000
Inlined.Run > Inlined.Outer > Inlined.Inner 6000
Inlined.Run > Inlined.Outer > Inlined.Inner > Inlined.Apart 2000
Inlined.Run > Inlined.Outer > Inlined.Inner > Inlined.Pick 2000
Inlined.Run > Inlined.Outer > Inlined.Inner > Inlined.Pick > Inlined.Apart 500
Inlined.Run > Inlined.Outer > Inlined.Pick 6000
Inlined.Run > Inlined.Outer > Inlined.Pick > Inlined.Apart 1500
Inlined.Run > Inlined.Delegator 6000
Inlined.Run > Inlined.Delegator > Inlined.Run.<lambda 1> 6000
Inlined.Run > Inlined.Check 6000
Inlined.Run > Inlined.After 6
Inlined.Run > Inlined.Descend 6000
Inlined.Run > Inlined.Descend > Inlined.Step 12000
Inlined.Run > Inlined.Descend > Inlined.Descend 6000
Inlined.Run > Inlined.Descend > Inlined.Descend > Inlined.Step 6000
Inlined.Run > Inlined.Descend > Inlined.Descend > Inlined.Descend 6000
Inlined.Run > Inlined.Descend > Inlined.Descend > Inlined.Descend > Inlined.Step 6000
Inlined.Run > Inlined.Loop 6000
Inlined.Run > Inlined.Loop > Inlined.Step 18000
Inlined.Run > Inlined.Left 3600
Inlined.Run > Inlined.Left > Inlined.Holder 3600
Inlined.Run > Inlined.Left > Inlined.Holder > Inlined.Step 3600
Inlined.Run > Inlined.Right 2400
Inlined.Run > Inlined.Right > Inlined.Holder 2400
Inlined.Run > Inlined.Right > Inlined.Holder > Inlined.Step 3576
Inlined.Run > Inlined.Right > Inlined.Holder > Inlined.Holder 1200
Inlined.Run > Inlined.Right > Inlined.Holder > Inlined.Holder > Inlined.Step 1200
Inlined.Run > Inlined.Same<int> 6000
Inlined.Run > Inlined.Same<long> 3000
Inlined.Run > Inlined.Shared 3000
Lambdas.Run 1
Lambdas.Run > Lambdas.Run.<lambda 1> 5
Lambdas.Run > Lambdas.Run.<lambda 2> 4
Lambdas.Run > Lambdas.Run.<lambda 2> > Lambdas.Run.Größe 4
Iterators.Run 1
Iterators.Run > Iterators.Count 2
Iterators.Run > Iterators.Count > Iterators.Item 6
Iterators.Run > Iterators.Repeat<string> 1
Garbage.Run 1
Interop.Run 1
Interop.Run > Interop.CalledBack 2
Interop.Run > Interop.Fail 2
Async.Run 1
Async.Run > Async.Load(int) 1
Async.Load(int) > Async.Step 3
Async.Load(int) > Async.Run > Async.Load(string) 1
Async.Load(int) > Async.Run > Async.Load(string) > Async.Step 1
Async.Load(int) > Async.Run > Async.Run.<lambda 1> 1
Async.Run.<lambda 1> > Async.Step 1
Async.Run.<lambda 1> > Async.Run > Async.Fail<int> 1
Async.Fail<int> > Async.Run > Async.Step 1
"""
# The same below Exceptions.Run. A filter runs before anything is unwound, so it is below the throw.
EXCEPTION_PATHS = """
After 1
Filtered 1
Filtered > Middle 1
Filtered > Middle > Throw 1
Filtered > Middle > Throw > Accept 2
Filtered > After 1
Finally 1
Finally > Guarded 1
Finally > Guarded > Middle 1
Finally > Guarded > Middle > Throw 1
Finally > Guarded > Cleanup 1
Finally > After 1
Rethrow 1
Rethrow > Again 1
Rethrow > Again > Throw 1
Rethrow > Again > Cleanup 1
Rethrow > After 1
Reflected 1
Reflected > Middle 3
Reflected > Middle > Throw 3
Reflected > After 3
ThroughExcluded 1
ThroughExcluded > Middle 1
ThroughExcluded > Middle > Throw 1
ThroughExcluded > After 1
CaughtByExcluded 1
CaughtByExcluded > Middle 1
CaughtByExcluded > Middle > Throw 1
CaughtByExcluded > After 1
Nested 1
Nested > Nested 1
Nested > Nested > Nested 1
Nested > Nested > Nested > Nested 1
Nested > Nested > Nested > Nested > Throw 1
Nested > Nested > After 1
FromRuntime 1
FromRuntime > Length 1
FromRuntime > After 1
"""
# One for each await that does not complete at once, and for each MoveNext of an iterator.
EXPECTED_RESUMES = {
    "Async.Run": 3,
    "Async.Load(int)": 3,
    "Async.Run.<lambda 1>": 1,
    "Async.Fail<int>": 1,
    "Iterators.Count": 6 + 1,
    "Iterators.Repeat<string>": 2,
}
# Every method of these is called straight from the case's Run.
FLAT_CASES = {
    "Generics": ("Generics.", "Box<"),
    "Overloads": "Overloads.",
    "Properties": ("Properties.", "Point."),
}


@contextmanager
def session(browser, app, *options, page_name=""):
    """Yields `run`, with `.page` and `.console`. Afterwards it has `.report` and `.profile`."""
    store = app.parent / f"{app.name}-store"
    run = SimpleNamespace(console=[], errors=[])
    with serve(app, "--store", store, "--app-port", 0, *options) as run.served:
        run.page = browser.new_page()
        try:
            run.page.set_default_timeout(120_000)
            run.page.on("console", lambda message: run.console.append(message.text))
            run.page.on("pageerror", lambda error: run.errors.append(str(error)))
            run.page.goto(run.served.app + page_name)
            yield run
            run.page.goto("about:blank")
            (path,) = eventually(lambda: list(store.glob("*.wprof")))
            eventually(lambda: open_profile(path).info.end_reason)
        finally:
            run.page.close()
    run.report, run.profile = Report(path), open_profile(path)
    # That one depends on the machine's load.
    run.warnings = [
        each.message for each in run.profile.info.warnings if "machine was busy" not in each.message
    ]


def run_test_app(browser, app, *options, page_name="", cases="RunCases"):
    with session(browser, app, *options, page_name=page_name) as run:
        page = run.page
        page.wait_for_function("globalThis.demo?.ready")
        if not page_name:
            for count in range(CLICKS):
                page.get_by_text(f"add {count}").click()
            page.get_by_text(f"ask {CLICKS}").click()
            page.get_by_text(f"ask {CLICKS + 10}").wait_for()
        page.evaluate(f"demo.host.{cases}()")
        lines = page.evaluate("demo.host.Tallies()").splitlines()
        run.tallies = {name: int(count) for count, name in (line.split(" ", 1) for line in lines)}
    return run


def counts(report, column="calls"):
    functions = [each for each in report.functions if each["name"].startswith("Demo.") and each[column]]
    assert len({each["name"] for each in functions}) == len(functions)
    return {each["name"]: each[column] for each in functions}


def parse_paths(text, prefix=""):
    rows = (line.rpartition(" ") for line in text.strip().splitlines())
    return {tuple(prefix + name for name in path.split(" > ")): int(count) for path, _, count in rows}


def exception_paths():
    below = parse_paths(EXCEPTION_PATHS, "Exceptions.")
    return {("Exceptions.Run",): 1, **{("Exceptions.Run", *path): count for path, count in below.items()}}


def expected_paths(tallies):
    paths = {**parse_paths(EXPECTED_PATHS), **exception_paths()}
    pending, fibonacci = [(15, ("Recursion.Run", "Recursion.Fib"))], Counter()
    while pending:
        n, path = pending.pop()
        fibonacci[path] += 1
        pending += [(n - step, (*path, "Recursion.Fib")) for step in (1, 2) if n >= 2]
    for case, families in FLAT_CASES.items():
        for full_name, count in tallies.items():
            if (name := full_name.removeprefix("Demo.")).startswith(families):
                paths[tuple(dict.fromkeys((f"{case}.Run", name)))] = count
    return {**paths, **fibonacci}


def case_paths(report):
    """The call paths among the test cases' own methods."""
    paths = report.paths("Demo.").items()
    return {path: count for path, count in paths if count and not path[0].startswith("Counter.")}


def assert_exact(run):
    assert counts(run.report) == run.tallies
    assert case_paths(run.report) == expected_paths(run.tallies)
    assert counts(run.report, "resumes") == {
        f"Demo.{name}": count for name, count in EXPECTED_RESUMES.items()
    }
    assert_clean(run)


def assert_clean(run):
    assert (run.profile.info.repaired_events, run.warnings, run.errors) == (0, [], [])
    assert not any(thread.stack for thread in run.profile.threads)
