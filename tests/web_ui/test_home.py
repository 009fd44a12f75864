"""The list of profiles."""

import json
import os
import re
from urllib.request import urlopen

from playwright.sync_api import expect

from tests.capture.importers.written import cpu_profile
from tests.support.recording import serve, stored_profiles
from tests.support.synthetic import Call, write_profile
from tests.web_ui.screen import press, show

DROP = """(bytes) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.wprof"));
  dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


def test_home_from_empty_to_dropped_renamed_and_deleted(page, tmp_path):
    write_profile(tmp_path / "run.wprof", {"main": [Call("app.f", 0, 10)]}, label="first")
    with serve() as served:
        show(page, served, "profiles")
        expect(page.get_by_text(f"{served.ui}shim.js")).to_be_visible()
        page.evaluate(DROP, list(b"not a profile"))
        expect(page.get_by_role("alert")).to_contain_text("dropped.wprof")
        page.evaluate(DROP, list((tmp_path / "run.wprof").read_bytes()))
        expect(page.get_by_text("Hottest functions")).to_be_visible()
        show(page, served, "profiles")
        page.get_by_label("Rename first").click()
        page.get_by_label("Name", exact=True).fill("second")
        page.keyboard.press("Enter")
        page.get_by_label("Delete second").click()
        assert [profile.info.label for profile in stored_profiles()] == ["second"]
        page.get_by_role("button", name="Delete", exact=True).click()
        expect(page.get_by_text("No profiles yet")).to_be_visible()
    assert stored_profiles() == []


def test_another_tools_profile_is_dropped_and_shown_as_sampled(page):
    with serve() as served:
        show(page, served, "profiles")
        page.evaluate(DROP, list(json.dumps(cpu_profile()).encode()))
        hottest = page.locator("section", has_text="Hottest functions").last.locator(".ranked").first
        expect(hottest).to_contain_text("<b>parse</b>")
        expect(hottest.locator(".badge")).to_have_text("sampled")
        expect(page.get_by_text("In no recorded function")).to_be_visible()
        page.get_by_role("link", name="Call tree").click()
        expect(page.locator(".tree-row .tree-figure.calls").first).to_have_text("?")


def write_run(store, name, busy_us=10, **info):
    return write_profile(store / f"{name}.wprof", {"main": [Call("app.f", 0, busy_us)]}, **info)


def test_the_script_tag_under_a_token_is_one_that_loads(page):
    with serve("--token", "a-long-enough-secret") as served:
        page.goto(served.ui)
        tag = page.locator(".snippet code", has_text="<script")
        expect(tag).to_have_text(served.script_tag)
        with urlopen(re.search('src="(.*)"', tag.inner_text())[1]) as response:
            assert response.status == 200


def test_a_renamed_profile_stays_incomplete(page, store):
    os.utime(write_run(store, "died", label="old", complete=False, end_reason=""), (1e9, 1e9))
    with serve() as served:
        show(page, served, "profile=died")
        expect(page.get_by_role("heading", level=1)).to_have_text("old")
        show(page, served, "profiles")
        press(page, "Rename old")
        page.get_by_label("Name", exact=True).fill("new")
        page.keyboard.press("Enter")
        expect(page.locator(".profile-name")).to_contain_text("new")
        assert page.locator(".profile-name .badge").all_inner_texts() == ["Incomplete"]
        page.get_by_role("link", name="new").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("new")


def test_many_runs_have_trends_and_names_and_can_be_sorted_and_filtered(page, store):
    for number in range(30):
        write_run(store, f"a{number}", 1000 + number, url="http://a.localhost/", started_at=2e9 + number // 2)
    for number, app in enumerate("bbccdd"):
        write_run(store, f"{app}{number}", 9000 - number, url=f"http://{app}.localhost/", started_at=1e9)
    write_run(store, "cut", url="http://b.localhost/", complete=False, end_reason="disconnected")
    with serve() as served:
        show(page, served, "profiles")
        names, first = page.locator(".profile-name a"), page.locator(".profile-facts").first
        expect(names).to_have_count(37)
        assert len(set(names.all_inner_texts())) == 37
        expect(page.locator(".trend-row").first).to_contain_text("30 runs")
        press(page, "Show all 4 apps")
        expect(page.locator(".trend-row")).to_have_count(4)
        press(page, "Busy")
        expect(first).to_contain_text("b0")
        press(page, "Busy")
        page.reload()
        expect(first).to_contain_text("cut")
        page.get_by_label("App", exact=True).select_option(label="b.localhost")
        expect(names).to_have_count(3)
        page.get_by_label("State").select_option(label="Incomplete")
        expect(names).to_have_count(1)
        page.get_by_label("Filter profiles").fill("tpyo")
        press(page, "Show all 37 profiles")
        page.locator(".trend-bars").first.click(position={"x": 1, "y": 20})
        page.wait_for_url(re.compile("profile=a[01]$"))


def test_a_banner_goes_with_its_cause(page, store):
    write_run(store, "run", label="first")
    with serve() as served:
        show(page, served, "profiles")
        expect(page.get_by_role("link", name="first")).to_be_visible()
        page.evaluate(DROP, list(b"not a profile"))
        expect(page.get_by_role("alert")).to_be_visible()
        page.get_by_role("link", name="first").click()
        expect(page.get_by_text("Hottest functions")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        page.route("**/api/**", lambda route: route.abort())
        press(page, "Export")
        page.get_by_role("button", name="pprof").click()
        expect(page.get_by_role("alert").first).to_contain_text("does not answer")
        page.unroute("**/api/**")
        expect(page.get_by_role("alert")).to_have_count(0)
