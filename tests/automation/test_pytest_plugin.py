"""The plugin, in a pytest of its own, beside pytest-playwright and xdist."""

import os
import shutil
import subprocess
import sys

import pytest

from collector.automation import load
from tests.support.command import ROOT
from tests.support.fib_app import fib_app, fib_calls, site

EXAMPLE = ROOT / "examples/budget"
SUITE = """
import pytest

@pytest.mark.parametrize("n", [5, 6, 7, 8], ids=["a/b", "a:b", "c", "fails"])
def test_fib(page, wasmscope, n):
    page.goto("/")
    page.wait_for_function("window.done")
    page.evaluate(f"fib({n})")
    assert n != 8
"""


def run_pytest(*arguments, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=inherited | variables).stdout


@pytest.mark.integration
def test_the_example_is_within_its_budget():
    assert "1 passed" in run_pytest(EXAMPLE)


@pytest.mark.integration
def test_the_quadratic_breaks_the_budget_and_is_shown():
    calls = sum(1 + min(seen, 400) for seen in range(500))
    output = run_pytest(EXAMPLE, "--tb=short", QUADRATIC="1")
    assert f"mailing.normalize in section 'clean': calls is {calls:,}, over the budget of 500." in output
    assert "mailing.is_among" in output
    assert "collector view" in output


@pytest.mark.integration
def test_each_test_gets_its_own_profile_under_xdist(tmp_path):
    app = fib_app(tmp_path / "app", files={"test_fib.py": SUITE, "pytest.ini": "[pytest]"})
    shutil.copy(EXAMPLE / "conftest.py", app)
    with site(app) as url:
        output = run_pytest(app, "-n", "2", "--base-url", url, f"--wasmscope-output={tmp_path / 'profiles'}")
    assert "1 failed, 3 passed" in output
    assert output.count("collector view") == 4
    assert sorted(load(path).calls for path in (tmp_path / "profiles").iterdir()) == [
        fib_calls(n) for n in (5, 6, 7, 8)
    ]
