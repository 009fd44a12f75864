"""sql.js, and `--native` under Python."""

import pytest

from tests.capture.instrument.apps import Recording, run_unprofiled, write_app
from tests.support.command import NODE_MODULES

SQL = """
const script = Object.assign(document.createElement("script"), { src: "sql/sql-wasm.js" });
await new Promise((resolve) => { document.head.append(script); script.onload = resolve; });
const database = new (await initSqlJs({ locateFile: (file) => `sql/${file}` })).Database();
database.create_function("twice", (n) => database.exec(`select ${n} * 2`)[0].values[0][0]);
const query = (sql) => { try { return database.exec(sql); } catch (error) { return error.message; } };
globalThis.results = [
  query(`create table t as with recursive c(n) as (select 1 union all select n + 1 from c where n < 2000)
         select n, printf('%x', n * 7919) as text from c`),
  query("select nonsense from t"),
  query("select twice(n), text from t order by text limit 5"),
  query("select n % 7, count(*), max(text) from t group by 1"),
];"""

PYTHON = """
def key(item):
    return -item

def fail():
    raise ValueError

def numbers():
    yield from range(3)

def main():
    try:
        fail()
    except ValueError:
        return repr(sorted(range(20), key=key) + list(numbers()))
"""

RUN_PYTHON = """
import { loadPyodide } from "./pyodide/pyodide.mjs";
const pyodide = await loadPyodide();
pyodide.FS.writeFile("work.py", await (await fetch("work.py")).text());
globalThis.results = pyodide.runPython("import work; work.main()");"""


def test_sql_js(chromium, tmp_path):
    app = write_app(tmp_path, SQL, sql=NODE_MODULES / "sql.js/dist")
    recording = Recording(app)
    assert recording.results == run_unprofiled(chromium, app)
    assert recording.calls("sql-wasm.wasm").total() > 100_000
    assert recording.profile.info.repaired_events == 0


@pytest.mark.parametrize("package", ["pyodide", "pyodide-0.27"])
@pytest.mark.integration
def test_native_frames_nest_between_python_frames(tmp_path, package):
    (tmp_path / "work.py").write_text(PYTHON)
    app = write_app(tmp_path, RUN_PYTHON, pyodide=NODE_MODULES / package)
    recording = Recording(
        app, "--native", "--include", "work", "--include", "wasm:Py*", "--include", "wasm:_Py*"
    )
    assert recording.results == repr([*range(19, -1, -1), 0, 1, 2])
    calls = recording.calls()
    assert [calls[f"work.{name}"] for name in ("main", "key", "fail", "numbers")] == [1, 20, 1, 1]
    assert recording.profile.info.repaired_events == 0
    for stack in recording.stacks_of("work.key"):
        names = [function.name for function in stack]
        assert "PySequence_List" not in names and names[-2] == "_PyEval_EvalFrameDefault"
        assert stack[names.index("work.main") + 1].runtime == "wasm"


@pytest.mark.integration
def test_native_with_no_filter_has_room_for_the_apps_call_paths(tmp_path):
    (tmp_path / "work.py").write_text(PYTHON)
    recording = Recording(write_app(tmp_path, RUN_PYTHON, pyodide=NODE_MODULES / "pyodide"), "--native")
    assert "folded-paths" not in recording.warnings
    assert "imports or compiles" in recording.warnings["native-opaque"]
    assert (recording.calls()["work.key"], recording.profile.info.repaired_events) == (20, 0)
    for stack in recording.stacks_of("work.key"):
        assert stack[[function.name for function in stack].index("work.main") + 1].runtime == "wasm"
