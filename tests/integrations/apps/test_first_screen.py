"""With no option, the first 25 lines of a report name the cause."""

import re

from tests.integrations.apps import slow_apps
from tests.support.command import collector
from tests.support.recording import PYODIDE, write_app


def first_screen(profile):
    return "\n".join(collector("report", profile).stdout.splitlines()[:25])


def test_jupyterlite_starts_slowly_because_its_kernel_imports_ipython(tmp_path):
    screen = first_screen(slow_apps.jupyterlite_start(tmp_path))
    assert re.search(r"^Start-up: [\d.]+ s: imports", screen, re.MULTILINE)
    assert re.search(r"Slowest imports: .*pyodide_kernel [^,]*\(IPython", screen)


def test_the_blazor_click_is_slow_because_a_comparison_searches(tmp_path):
    screen = first_screen(slow_apps.blazor_click(tmp_path))
    assert "Slowest interaction: click button#sort" in screen
    assert re.search(r"Hot path: \S+Grid.Sort › \S+ByCustomer ×[\d,]+ › \S+FindCustomer ×", screen)


def test_the_query_is_slow_in_sqlite3_step(tmp_path):
    screen = first_screen(slow_apps.sqljs_query(tmp_path))
    assert "Hot path: sqlite3_step" in screen
    assert "Names: many are missing" in screen


def test_a_set_that_became_a_list_is_named_although_the_calls_are_the_same(tmp_path):
    script = """
def dedupe(items):
    seen = {}
    for item in items:
        if item not in seen:
            seen.{}(item)
dedupe(range(8000))
"""
    write_app(tmp_path, {"fast.py": script.format("set()", "add"), "slow.py": script.format("[]", "append")})
    for name in ("fast.py", "slow.py"):
        collector("record", tmp_path / name, "--pyodide", PYODIDE)
    output = collector("compare", "previous", "latest", "--fail-over", "10%").stdout
    assert re.match(r"Slower.*: slow.dedupe takes [\d,]+ times as long", output)
    assert re.search(r"^\+ +3 +seen = \[\]", output, re.MULTILINE)
