"""The names that users' suites import."""

import httpx
import pytest
from playwright.sync_api import sync_playwright

from collector import automation
from collector.automation import (
    BudgetExceeded,
    CollectorError,
    ProfileFileError,
    UsageError,
    find_chromium,
    load,
    record,
    serve_folders,
)
from tests.support.command import ROOT
from tests.support.recording import write_app
from tests.support.synthetic import Call, write_profile


@pytest.fixture
def folders(tmp_path):
    return write_app(tmp_path, {"app/index.html": "app", "app/.env": "SECRET", "runtime/version": "runtime"})


def get(url):
    return httpx.get(url, trust_env=False)


@pytest.mark.parametrize(("root", "below"), [("/", "/pyodide"), ("", "pyodide/")])
def test_folders_are_served_until_the_block_ends(folders, root, below):
    with serve_folders({root: folders / "app", below: str(folders / "runtime")}) as url:
        assert (get(url).text, get(f"{url}/pyodide/version").text) == ("app", "runtime")
        assert get(f"{url}/.env").status_code == 404
    with pytest.raises(httpx.ConnectError):
        get(url)


def test_copies_of_the_first_budget_example_still_work(folders):
    from collector.app_host.folder import folder_app
    from collector.browser.chromium import find_chromium
    from collector.server.listener import LOOPBACK, bind, serving, url_of

    files = folder_app({"": folders / "app", "pyodide/": folders / "runtime"})
    with bind(LOOPBACK, 0) as listening, serving(files, listening), sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(playwright)).new_page()
        page.goto(url_of(listening))
        assert page.inner_text("body") == "app"
        assert page.evaluate("fetch('pyodide/version').then((response) => response.text())") == "runtime"


def test_each_error_can_be_caught_by_a_public_name(tmp_path, monkeypatch):
    results = load(write_profile(tmp_path / "run.wprof", {"main": [Call("app.f", 0, 10)]}))
    (tmp_path / "notes").write_text("notes" * 99)
    monkeypatch.setenv("WASMSCOPE_BROWSER", str(tmp_path / "missing"))
    for error, action in [
        (CollectorError, lambda: results.function("app.typo")),
        (CollectorError, lambda: load(tmp_path / "missing")),
        (UsageError, lambda: results.top(by="size")),
        (UsageError, lambda: record(None).__enter__()),
        (UsageError, lambda: serve_folders({"/": tmp_path / "missing"}).__enter__()),
        (UsageError, lambda: find_chromium(None)),
        (ProfileFileError, lambda: load(tmp_path / "notes")),
        (BudgetExceeded, lambda: results.assert_budget("app.f", calls=0)),
    ]:
        with pytest.raises(error) as raised:
            action()
        assert raised.type is error
    assert issubclass(UsageError, CollectorError) and issubclass(ProfileFileError, CollectorError)


def test_the_manual_names_every_error_and_function():
    manual = (ROOT / "docs/automation.md").read_text()
    names = [
        name
        for name in automation.__all__
        if name.islower() or issubclass(getattr(automation, name), Exception)
    ]
    assert [name for name in names if f"`{name}" not in manual] == []
