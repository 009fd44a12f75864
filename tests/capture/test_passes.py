"""Two passes of real pages."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
import wasmtime
from playwright.async_api import async_playwright

from collector.automation import UsageError, record_passes, record_passes_async
from collector.automation import record as record_page
from collector.browser.chromium import find_chromium
from collector.store.reader import open_profile, open_stored
from tests.support.fib_app import page_html, site, wait_for
from tests.support.recording import record, stored_profiles, warnings_of, write_app

MODULE = """(module
  (func $tiny (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
  (func $work (export "work") (param $calls i32) (local $made i32)
    (loop (br_if 0 (i32.lt_u (local.tee $made (call $tiny (local.get $made))) (local.get $calls))))))"""
CALLS = 3_000_000
SCRIPT = f"""
const {{ work }} = (await WebAssembly.instantiateStreaming(fetch("app.wasm"))).instance.exports;
window.work = () => work({CALLS});
wasmscope.section("first", window.work);
window.done = true;
"""


@pytest.fixture
def app(tmp_path):
    files = {"index.html": page_html(), "app.js": SCRIPT, "app.wasm": bytes(wasmtime.wat2wasm(MODULE))}
    return write_app(tmp_path / "app", files)


def test_the_command_saves_one_profile_with_all_counts_and_the_second_times(app, tmp_path):
    report = record(app, tmp_path / "two.wprof", "--passes", 2, "--no-js", "--until", "window.done")
    assert report.paths() == {("work",): 1, ("work", "tiny"): CALLS}
    assert (report.profile["muted"], report.profile["complete"]) == ([], True)
    assert "Times are from a second run" in report.run.stdout
    assert stored_profiles() == []
    profile, retimed = open_profile(report.path), open_stored(report.path).tree.counts["retimed_us"]
    (section,) = profile.sections
    during = profile.detail.tree_during([(section.start_us, section.end_us)])
    assert retimed.sum() > 0
    assert profile.tree.self_us.tolist() == during.self_us.tolist() == retimed.tolist()


def test_passes_that_do_different_work_say_so(chromium, app):
    repeats = iter((1, 3))

    def steps(_recording):
        page.goto(url)
        wait_for(page, "window.done")
        for _ in range(next(repeats)):
            page.evaluate("work()")

    with site(app) as url, chromium.new_page() as page:
        recording = record_passes(page, steps)
    assert recording.results().function("tiny").calls == 2 * CALLS
    (profile,) = stored_profiles()
    assert "as in work" in warnings_of(profile)["passes-differ"]


@pytest.mark.integration
def test_a_second_pass_that_fails_leaves_the_first(chromium, app, tmp_path):
    def steps(recording):
        page.goto(url)
        wait_for(page, "window.done")
        if made:
            raise RuntimeError("the second time")
        made.append(recording)

    made = []
    with site(app) as url, chromium.new_page() as page:
        with pytest.raises(UsageError, match="record_passes"), record_page(page, passes=2):
            pass
        with pytest.raises(RuntimeError, match="the second time"):
            record_passes(page, steps, output=tmp_path / "first.wprof")
    assert made[0].results().function("tiny").calls == CALLS
    assert "second-pass-failed" in warnings_of(open_profile(tmp_path / "first.wprof"))


@pytest.mark.integration
def test_the_async_api(app):
    async def main(url):
        async with async_playwright() as playwright:
            page = await (
                await playwright.chromium.launch(executable_path=find_chromium(playwright))
            ).new_page()

            async def steps(recording):
                await page.goto(url)
                await page.wait_for_function("window.done")
                async with recording.section("again"):
                    await page.evaluate("work()")

            return await (await record_passes_async(page, steps)).results("again")

    # A running synchronous Playwright has this thread's event loop.
    with site(app) as url, ThreadPoolExecutor() as pool:
        results = pool.submit(asyncio.run, main(url)).result()
    assert results.function("tiny").calls == CALLS
    assert stored_profiles()[0].info.options["passes"] == 2
