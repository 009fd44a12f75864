import json
import os
import shutil
import subprocess

from playwright.sync_api import sync_playwright

from collector.automation import load
from collector.browser.chromium import find_chromium
from tests.support.command import NODE_MODULES, ROOT
from tests.support.fib_app import fib_app, fib_calls, site
from tests.support.recording import ended_profiles, serve

SPEC = """
import { section, test } from "./profiled.js";

test.use({ launchOptions: { executablePath: %s } });
test("fib", async ({ page }) => {
  await page.goto(%s);
  await page.waitForFunction("window.done");
  await section(page, "step", () => page.evaluate("fib(10)"));
  await page.evaluate("fib(11)");
});
"""


def test_a_js_suite_records_into_a_running_collector(tmp_path):
    with sync_playwright() as playwright:
        browser = str(find_chromium(playwright))
    app = fib_app(tmp_path / "app", files={"package.json": '{"type": "module"}'})
    shutil.copy(ROOT / "examples/playwright-js/profiled.js", app)
    (app / "node_modules").symlink_to(NODE_MODULES)
    with serve() as served, site(app) as url:
        (app / "fib.spec.js").write_text(SPEC % (json.dumps(browser), json.dumps(url)))
        command = ["node", NODE_MODULES / "@playwright/test/cli.js", "test"]
        subprocess.run(command, cwd=app, env=os.environ | {"WASMSCOPE_URL": served.ui}, check=True)
        (profile,) = ended_profiles()
    assert profile.info.complete
    assert load("latest", "step").calls == fib_calls(10)
    assert load("latest").calls == fib_calls(10) + fib_calls(11)
