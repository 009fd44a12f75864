"""Firefox and WebKit, through `collector serve`."""

import os
import subprocess
from contextlib import contextmanager

import pytest
from selenium import webdriver

from tests.runtime_hooks import test_workers as threads
from tests.support.dotnet import assemble_test_app
from tests.support.fib_app import fib_app, fib_calls, wait_for_fib_calls
from tests.support.recording import (
    PYODIDE,
    Report,
    calls_by_thread,
    calls_of,
    ended_profiles,
    eventually,
    serve,
    wait_until_stored,
)
from tests.support.tallied import PROGRAM, assert_exact, tally_in
from tests.support.toolchains import conda, debian


@contextmanager
def firefox():
    debian("firefox-esr")
    options = webdriver.FirefoxOptions()
    options.binary_location = "/usr/bin/firefox-esr"
    options.add_argument("-headless")
    service = webdriver.FirefoxService(str(conda("geckodriver") / "bin/geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def webkit():
    debian("webkit2gtk-driver", "xvfb")
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as screen:
        try:
            variables = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService("/usr/bin/WebKitWebDriver", env=variables)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@pytest.fixture(scope="module", params=[firefox, webkit])
def browser(request):
    with request.param() as driver:
        yield driver


def visit(browser, url, expression, fib_calls_by_thread=None):
    """The expression's first true value, and the profile."""
    browser.get(url)
    value = eventually(lambda: browser.execute_script(f"return {expression}"), 100)
    # A thread's messages arrive in order, so all that the page has sent is stored before this mark.
    browser.execute_script("wasmscope.mark('leaving')")
    wait_until_stored(lambda profile: any(event.name == "leaving" for event in profile.events))
    if fib_calls_by_thread:
        wait_for_fib_calls(fib_calls_by_thread)
    browser.get("about:blank")
    (profile,) = ended_profiles()
    return value, profile


def test_pyodide_counts_are_exact(browser):
    with serve(PROGRAM, "--pyodide", PYODIDE) as served:
        tally, _ = visit(browser, served.app, "window.tally")
    assert_exact(Report("latest"), tally_in(f"TALLY {tally}"))


def test_a_wasm_module_in_workers_and_frames(browser, tmp_path):
    with serve(fib_app(tmp_path / "app", threads.SCRIPT, files=threads.FILES)) as served:
        answers, profile = visit(browser, served.app, "window.answers", threads.CALLS | threads.SHARED)
    assert answers == threads.ANSWERS
    assert calls_by_thread(profile, "fib") == threads.CALLS | threads.SHARED


def test_blazor(browser, tmp_path):
    with serve(assemble_test_app(tmp_path / "app", 10), "--include", "Demo") as served:
        answer, profile = visit(browser, served.app, "globalThis.demo?.ready && demo.host.Fib(20)")
    assert (answer, calls_of(profile, "Demo.Load.Fib")) == (6765, fib_calls(20))
