"""`pytest examples/budget` passes. With QUADRATIC=1 it fails, and shows the call path to blame."""

import os

import pytest
from playwright.sync_api import expect


@pytest.mark.wasmscope(include="mailing")
def test_each_address_is_normalized_once(page, wasmscope, app_url):
    page.goto(f"{app_url}/?quadratic" if os.environ.get("QUADRATIC") else app_url)
    with wasmscope.section("clean"):
        page.click("#clean")
        expect(page.locator("#count")).to_have_text("400 addresses")

    wasmscope.results("clean").assert_budget("mailing.normalize", calls=500)
