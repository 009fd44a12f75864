"""The UI while an app is being recorded."""

import pytest
from playwright.sync_api import expect

from tests.support.fib_app import fib_app, fib_calls, open_app, wait_for
from tests.support.recording import PYODIDE, eventually, serve, stored_profiles, write_app
from tests.web_ui.screen import ROWS, cell, press, row_of, show

# Lists what the page's workers tell it, and so the collector's commands as they take effect.
NOTE_COMMANDS = """
  window.heard = [];
  window.Worker = new Proxy(Worker, { construct(...parts) {
    const worker = Reflect.construct(...parts);
    worker.addEventListener("message", ({ data }) => heard.push(data));
    return worker;
  } });"""
PYTHON_APP = """<!doctype html><link rel="icon" href="data:,"><script type="module">
  import { loadPyodide } from "./pyodide/pyodide.mjs";
  window.python = (await loadPyodide()).runPython;
  python("def one(): pass\\ndef two(): pass\\ndef stuck():\\n    while True: pass");
  window.done = true;
</script>"""


@pytest.fixture
def app_context(chromium):
    with chromium.new_context() as context:
        context.add_init_script(NOTE_COMMANDS)
        yield context


def wait_for_command(app, kind):
    wait_for(app, f"heard.splice(0).some((message) => message.type === '{kind}')")


def test_a_live_tree_grows_and_keeps_its_selection_and_scroll(app_context, page, tmp_path):
    with serve(fib_app(tmp_path / "app", "fib(30)"), "--no-js") as served:
        app = open_app(app_context, served.app)
        page.set_viewport_size({"width": 1024, "height": 500})
        show(page, served, "profiles")
        expect(page.locator(".badge.live")).to_be_visible()
        page.locator(".profile-name a").click()
        page.get_by_role("link", name="Call tree").click()
        page.get_by_role("treegrid").press("Home")
        page.keyboard.press("*")
        page.keyboard.press("End")
        selected = page.locator(f"{ROWS}[aria-selected=true]")
        expect(selected).to_have_attribute("aria-level", "30")
        expect(cell(selected, "calls")).to_have_text("2")
        place = selected.bounding_box()["y"]
        app.evaluate("fib(30)")
        expect(cell(selected, "calls")).to_have_text("4")
        assert selected.bounding_box()["y"] == place

        page.get_by_role("button", name="Stop").click()
        expect(page.get_by_role("button", name="Start")).to_be_visible()
        wait_for_command(app, "pause")
        app.evaluate("fib(30)")
        page.get_by_role("button", name="Start").click()
        expect(page.get_by_role("button", name="Stop")).to_be_visible()
        wait_for_command(app, "pause")
        app.evaluate("fib(5)")
        expect(page.locator(".panel-figures dd").first).to_have_text(f"{2 * fib_calls(30) + fib_calls(5):,}")
        app.close()


@pytest.mark.integration
def test_python_filters_change_live_and_a_stuck_app_shows_its_stack(app_context, page, tmp_path):
    app_folder = write_app(tmp_path / "app", {"index.html": PYTHON_APP})
    with serve(app_folder, "--pyodide", PYODIDE, "--include", "__main__.one", "--no-js") as served:
        app = open_app(app_context, served.app)
        app.evaluate("python('one(), two(); 0')")
        show(page, served, "profiles")
        page.locator(".profile-name a").click()
        page.get_by_role("link", name="Call tree").click()
        page.get_by_role("button", name="Flat").click()
        expect(page.locator(ROWS)).to_have_count(1)
        page.get_by_role("button", name="Filters").click()
        page.get_by_label("Pattern 1").fill("__mian__")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("dialog")).to_contain_text(
            "matched no function. The nearest names seen: __main__"
        )
        page.get_by_label("Pattern 1").fill("__main__")
        page.get_by_role("button", name="Apply").click()
        expect(page.get_by_role("dialog")).to_have_count(0)
        wait_for_command(app, "filter")
        app.evaluate("python('one(), two(); 0')")
        expect(cell(row_of(page, "__main__.one"), "calls")).to_have_text("2")
        expect(cell(row_of(page, "__main__.two"), "calls")).to_have_text("1")
        app.evaluate("setTimeout(() => python('stuck()'))")
        expect(page.get_by_label("Stack of main").get_by_role("listitem").first).to_contain_text(
            "__main__.stuck"
        )
        app.context.close()


def test_stop_is_pending_while_the_page_is_busy(app_context, page, tmp_path):
    with serve(fib_app(tmp_path / "app", "fib(5)")) as served:
        app = open_app(app_context, served.app)
        # A request that is not async holds the page for as long as the test likes.
        held = []
        app.route("**/hold", lambda route: held.append(route))
        app.evaluate(
            "setTimeout(() => { const r = new XMLHttpRequest(); r.open('GET', 'hold', false); r.send(); })"
        )
        (profile,) = eventually(stored_profiles)
        show(page, served, f"profile={profile.info.id}")
        eventually(lambda: page.evaluate("true") and held)
        press(page, "Stop")
        badge = page.locator(".top-bar .badge")
        expect(badge).to_have_text("Stopping once the page is free")
        held[0].fulfill(body="")
        expect(badge).to_have_text("Stopped")
        app.close()


def test_a_range_across_a_click_counts_all_its_calls_or_says_that_it_does_not(app_context, page, tmp_path):
    body = '<button onclick="fib(24)">Go</button>'
    with serve(fib_app(tmp_path / "app", body=body)) as served:
        app = open_app(app_context, served.app)
        app.click("button")
        profile = eventually(lambda: next((one for one in stored_profiles() if one.sections), None))
        (click,) = profile.sections
        view = f"profile={profile.info.id}&tab=tree&view=flat"
        show(page, served, f"{view}&range={click.start_us - 5000}_{click.end_us + 5000}")
        expect(cell(row_of(page, "fib"), "calls")).to_have_text(f"{fib_calls(24):,}")
        root = next(spans for spans in profile.detail.spans(0) if 0 in spans.depth)
        show(page, served, f"{view}&range={(root.start_us[-1] + root.end_us[-1]) // 2}_{click.end_us}")
        expect(cell(row_of(page, "fib"), "calls")).to_contain_text("≥")
        expect(page.get_by_label("Selection")).to_contain_text("lower bounds")
        app.close()
