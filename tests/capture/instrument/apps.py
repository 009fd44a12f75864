"""Runs a folder's page with and without the profiler. The page sets `globalThis.results` when it is done."""

import functools
import http.server
import json
import re
import threading
from collections import Counter
from contextlib import contextmanager

from collector.store.reader import open_profile
from tests.support.command import collector
from tests.support.recording import copy_package

PAGE = """<!doctype html><link rel="icon" href="data:,"><script type="module">
await import("./app.js").catch((error) => { globalThis.results = `failed: ${error.stack}`; });
console.log(`RESULTS ${JSON.stringify(results)}`);
globalThis.done = true;
</script>"""


# As in a browser that lacks multiple memories. The shim's test for them is this long.
ONE_MEMORY = """{
  const { validate } = WebAssembly;
  WebAssembly.validate = (bytes) => bytes.length !== 15 && validate(bytes);
}"""


def write_app(folder, script, **packages):
    (folder / "index.html").write_text(PAGE)
    (folder / "app.js").write_text(script)
    for name, target in packages.items():
        copy_package(target, folder / name)
    return folder


class _Files(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(_Files, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def run_unprofiled(chromium, folder):
    with serving(folder) as url, chromium.new_context() as context:
        page = context.new_page()
        page.goto(url)
        page.wait_for_function("globalThis.done", timeout=200_000)
        results = json.loads(page.evaluate("JSON.stringify(results)"))
    assert "failed: " not in json.dumps(results), results
    return results


class Recording:
    def __init__(self, folder, *options, name="profile"):
        self.path = folder / f"{name}.wprof"
        arguments = ("-o", self.path, "--until", "globalThis.done", "--console", "--timeout", 250, *options)
        self.log = collector("record", folder, *arguments).stderr
        self.results = json.loads(re.search(r"RESULTS (.*)", self.log)[1])
        self.profile = open_profile(self.path)
        self.warnings = {notice.code: notice.message for notice in self.profile.info.warnings}

    def calls(self, module=None, column="calls"):
        """By function name. An import is `js:NAME`."""
        totals = Counter()
        counts = getattr(self.profile.tree, column).tolist()
        for function, count in zip(self._functions, counts, strict=True):
            if count and not function.sampled and module in (None, function.module):
                totals[_label(function)] += count
        return totals

    def paths(self, module=None, figures=None):
        """Calls by path, such as `run > js:tally`, for the paths that end in this module."""
        tree, paths, totals = self.profile.tree, [], Counter()
        figures = tree.calls if figures is None else figures
        for function, parent, calls in zip(
            self._functions, tree.parent.tolist(), figures.tolist(), strict=True
        ):
            above = "" if parent < 0 else paths[parent][-2000:]
            paths.append(above if function.sampled else f"{above} > {_label(function)}".removeprefix(" > "))
            if calls and not function.sampled and module in (None, function.module):
                totals[paths[-1]] += calls
        return totals

    def by_path(self, counter, module=None):
        """As `paths`, for any counter."""
        return self.paths(module, self.profile.tree.counts[counter])

    def stacks_of(self, name):
        """Each path to a function, as a list of functions, outermost first."""
        stacks = []
        for node in (node for node, function in enumerate(self._functions) if function.marked_name == name):
            stacks.append([])
            while node >= 0:
                stacks[-1].insert(0, self._functions[node])
                node = self.profile.tree.parent[node]
        return [[function for function in stack if not function.sampled] for stack in stacks]

    @functools.cached_property
    def _functions(self):
        return [self.profile.functions[function] for function in self.profile.tree.function.tolist()]


def _label(function):
    return f"js:{function.name}" if function.runtime == "js" else function.name
