import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.async_api import async_playwright
from playwright.sync_api import Error

from collector.automation import BudgetExceeded, CollectorError, load, record, record_async
from tests.support.fib_app import fib_app, fib_calls, site, wait_for
from tests.support.recording import calls_of, wait_until_stored


@pytest.fixture
def url(tmp_path):
    with site(fib_app(tmp_path / "app", "fib(5)")) as url:
        yield url


@pytest.fixture
def page(chromium):
    context = chromium.new_context()
    yield context.new_page()
    context.close()


def visit(page, url):
    page.goto(url)
    wait_for(page, "window.done")


def test_sections_and_questions(page, url, tmp_path):
    with record(page, output=tmp_path / "run.wprof") as recording:
        visit(page, url)
        with recording.section("outer"):
            page.evaluate("fib(10)")
            with recording.section("inner"):
                page.evaluate("fib(11)")
        assert recording.results("inner").function("fib").calls == fib_calls(11)
        with pytest.raises(CollectorError, match="no occurrence 2"):
            recording.results("inner", 2)
        page.evaluate("fib(6)")
    outer = load(tmp_path / "run.wprof", "outer")
    assert outer.calls == fib_calls(10) + fib_calls(11)
    assert [(caller.name, caller.calls) for caller in outer.callers("fib")] == [("fib", outer.calls - 2)]
    assert [function.name for function in outer.top(5, by="calls")] == ["fib"]
    assert ("fib" in outer, "fob" in outer, outer.complete) == (True, False, True)
    assert recording.results().calls == sum(map(fib_calls, (5, 10, 11, 6)))

    outer.assert_budget("fib", calls=outer.calls)
    with pytest.raises(BudgetExceeded, match=f"fib in section 'outer': calls is {outer.calls}, over"):
        outer.assert_budget("fib", calls=outer.calls - 1)
    with pytest.raises(CollectorError, match="nearest names are fib"):
        outer.assert_budget("fob", calls=5)
    with pytest.raises(CollectorError, match="outer"):
        recording.results("outre")


def test_a_context_gives_one_profile_across_pages_and_reloads(page, url):
    with record(page.context) as recording:
        visit(page, url)
        visit(page, f"{url}/?again")
        visit(page.context.new_page(), url)
    assert (recording.results().calls, recording.results().complete) == (3 * fib_calls(5), True)


def test_the_page_is_left_as_it_was(page, url):
    with record(page):
        visit(page, url)
    assert page.evaluate("fib(10)") == 55
    visit(page, url)
    assert page.evaluate("typeof wasmscope") == "undefined"


def test_an_exception_in_the_block_leaves_the_profile(page, url):
    with pytest.raises(ZeroDivisionError), record(page) as recording:
        visit(page, url)
        raise ZeroDivisionError
    assert load(recording.path).calls == fib_calls(5)


def test_a_crashed_page_leaves_its_profile(page, url):
    with record(page) as recording:
        visit(page, url)
        wait_until_stored(lambda profile: calls_of(profile, "fib"))
        with pytest.raises(Error):
            page.goto("chrome://crash")
    results = recording.results()
    assert (results.calls, results.complete) == (fib_calls(5), False)


def test_the_async_api(url, chromium):
    from collector.browser.chromium import find_chromium

    async def run():
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(executable_path=find_chromium(playwright))
            page = await browser.new_page()
            async with record_async(page, label="async") as recording:
                await page.goto(url)
                await page.wait_for_function("window.done")
                async with recording.section("step"):
                    await page.evaluate("fib(10)")
            return (await recording.results("step", "slowest")).calls, (await recording.results()).calls

    with ThreadPoolExecutor() as pool:
        assert pool.submit(asyncio.run, run()).result() == (fib_calls(10), fib_calls(10) + fib_calls(5))
