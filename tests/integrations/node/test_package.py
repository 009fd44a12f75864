"""Installs the npm package outside the checkout, as users do, and profiles a fresh Vite app with it."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from collector.automation import load
from collector.browser.chromium import BROWSER_VARIABLE
from tests.support.command import NODE_MODULES
from tests.support.fib_app import fib_calls, fib_module, open_app, site, wait_for
from tests.support.recording import calls_of, ended_profiles, eventually, serve, wait_until_stored, write_app
from tests.support.toolchains import run

CONFIG = """
import wasmscope from "wasmscope/vite";
export default { plugins: [wasmscope(%s)], server: { host: "127.0.0.1", port: 0 } };
"""
MAIN = """
import { section } from "wasmscope";
import load from "./fib.wasm?init";
import { size } from "./size.js";

const { fib } = (await load()).exports;
const show = (n) => { document.querySelector("output").textContent = section("show", () => fib(n)); };
document.querySelector("button").onclick = () => show(size);
import.meta.hot?.accept("./size.js", (changed) => show(changed.size));
window.page = { spin() { for (const end = performance.now() + 500; performance.now() < end; ); } };
window.spinElsewhere = () => new Promise((onmessage) => {
  Object.assign(new Worker(new URL("./worker.js", import.meta.url), { type: "module" }), { onmessage });
});
window.done = true;
"""
WORKER = """
self.job = { whirl() { for (const end = performance.now() + 1500; performance.now() < end; ); } };
setTimeout(() => postMessage(job.whirl()), 500);
"""
APP = {
    "index.html": '<!doctype html><link rel="icon" href="data:,"><button>Go</button><output></output>'
    '<script type="module" src="/main.js"></script>',
    "main.js": MAIN,
    "worker.js": WORKER,
    "size.js": "export const size = 10;",
    "fib.wasm": fib_module(),
    "vite.config.js": CONFIG % '{ port: 0, include: ["fib"], minDuration: "1ms", source: false }',
}
SPEC = f"""
import {{ expect, test }} from "wasmscope/playwright";

test.use({{
  launchOptions: {{ executablePath: process.env.{BROWSER_VARIABLE} }},
  wasmscopeOptions: {{ include: "fib", minDuration: "1ms" }},
}});
test.beforeEach(async ({{ page }}) => {{
  await page.goto(process.env.APP!);
  await page.waitForFunction("window.done");
}});

test("gate", async ({{ page, wasmscope }}) => {{
  await page.click("button");
  await wasmscope.section("step", () => page.click("button"));
  await wasmscope.results("step").assertBudget("fib", {{ calls: {fib_calls(10)} }});
}});

test("questions", async ({{ page, wasmscope }}) => {{
  expect(await wasmscope.section("step", () => page.click("button").then(() => 7))).toBe(7);
  const results = wasmscope.results("step", 1);
  expect(await results.function("fib")).toMatchObject({{ calls: {fib_calls(10)}, liveBytes: null }});
  expect(await results.callers("fib")).toMatchObject([{{ name: "fib", calls: {fib_calls(10) - 1} }}]);
  expect(await results.top(1, "calls")).toMatchObject([{{ name: "fib", selfMs: expect.any(Number) }}]);
  expect([await results.has("fib"), await results.has("fob")]).toEqual([true, false]);
  expect((await results.summary()).sections).toEqual(expect.arrayContaining(["step", "show"]));
  await expect(results.assertBudget("fob", {{ calls: 1 }})).rejects.toThrow("fob");
  await expect(results.assertBudget("fib", {{ calls: NaN }})).rejects.toThrow("needs a number");
  // @ts-expect-error
  await expect(results.assertBudget("fib", {{ call: 1 }})).rejects.toThrow("needs a number");
  await expect(wasmscope.results("stop").has("fib")).rejects.toThrow("stop");

  await page.evaluate("spinElsewhere().then(() => null)");
  await wasmscope.section("script", () => page.evaluate("page.spin()"));
  expect(await wasmscope.results("script").function("spin")).toMatchObject({{ sampled: true, calls: 0 }});
}});

test.describe(() => {{
  test.use({{ wasmscopeOptions: {{ js: false }} }});
  test("unsampled", async ({{ page, wasmscope }}) => {{
    await page.click("button");
    await page.evaluate("spinElsewhere().then(() => null)");
    expect((await wasmscope.results().top()).map((each) => each.name)).toEqual(["fib"]);
  }});
}});
"""
TYPED = """
import { mark, section } from "wasmscope";
import wasmscope from "wasmscope/vite";
import { defineConfig } from "vite";

export const answer: number = section("a", () => 42);
// @ts-expect-error
mark(1);
// @ts-expect-error
export default defineConfig({ plugins: [wasmscope({ include: ["a"] }), wasmscope({ inclde: "a" })] });
"""


def locked(name):
    return f"{name}@{json.loads((NODE_MODULES / name / 'package.json').read_text())['version']}"


@pytest.fixture(scope="module", params=["pack", "git"])
def installed(request, repository, tmp_path_factory):
    folder = write_app(tmp_path_factory.mktemp("app"), {"package.json": '{"type": "module"}'})
    source = f"git+{repository.as_uri()}"
    if request.param == "pack":
        source = folder / run("npm", "pack", "--silent", repository, cwd=folder).strip()
    tools = map(locked, ("vite", "@playwright/test", "@types/node"))
    run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source, *tools, cwd=folder)
    return folder


@pytest.fixture
def app(installed, monkeypatch):
    monkeypatch.chdir(installed)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("NO_COLOR", "1")
    return write_app(installed, APP)


only_packed = pytest.mark.parametrize("installed", ["pack"], indirect=True)


@contextmanager
def dev_server():
    """Gives a function that waits for a pattern in its output, and returns every match."""
    log = Path("vite.log")
    with (
        log.open("w") as file,
        subprocess.Popen(["node_modules/.bin/vite"], stdout=file, stderr=file) as vite,
    ):
        try:
            yield lambda pattern: eventually(lambda: re.findall(pattern, log.read_text()))
        finally:
            vite.terminate()


def run_suite(url, *arguments):
    """Each test's result."""
    command = [
        "node_modules/.bin/playwright",
        "test",
        "--reporter=json",
        "--workers=1",
        "--timeout=0",
        *arguments,
    ]
    report = json.loads(subprocess.run(command, env=os.environ | {"APP": url}, capture_output=True).stdout)
    assert not report["errors"]
    suites = report["suites"]
    for suite in suites:
        suites += suite.get("suites", [])
    specs = [spec for suite in suites for spec in suite["specs"]]
    return [result for spec in specs for test in spec["tests"] for result in test["results"]]


def test_the_plugin_profiles_a_dev_server_through_a_hot_reload(app, chromium):
    with dev_server() as printed:
        (url,), (ui,) = printed(r"Local: +(\S+)"), printed(r"Profiles: (\S+)")
        page = open_app(chromium, url)
        page.click("button")
        expect(page.locator("output")).to_have_text("55")
        # In one step, or Vite may see two changes and reload twice.
        (app / "size.new").write_text("export const size = 12;")
        (app / "size.new").replace(app / "size.js")
        expect(page.locator("output")).to_have_text("144", timeout=60_000)
        page.evaluate("page.spin()")
        wait_until_stored(
            lambda stored: any(each.name == "spin" and each.sampled for each in stored.functions)
        )
        page.goto("about:blank")
        (profile,) = ended_profiles()
        assert profile.info.id in page.request.get(f"{ui}api/profiles").text()
        (app / "vite.config.js").write_text(f"{APP['vite.config.js']}\n")
        printed("server restarted")
        assert page.request.get(ui).ok
    assert calls_of(profile, "fib") == fib_calls(10) + fib_calls(12)
    assert [section.name for section in profile.sections].count("show") == 2
    options = profile.info.options
    assert (options["filters"], options["min_duration_us"]) == ([["include", "fib"]], 1000)
    assert (options["source"], profile.info.clock, page.errors) == (False, "shared", [])
    port = int(re.search(r":(\d+)", ui)[1])
    eventually(lambda: port not in listening_ports())


def listening_ports():
    return {each.laddr.port for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN}


@only_packed
def test_the_plugin_finds_a_collector_that_runs_already(app):
    with serve() as served:
        (app / "vite.config.js").write_text(CONFIG % json.dumps({"port": served.port}))
        with dev_server() as printed:
            assert printed(r"Profiles: (\S+)") == [served.ui]
        assert served.process.poll() is None


@only_packed
def test_a_missing_collector_gets_one_message_and_the_app_runs(app, chromium, monkeypatch):
    monkeypatch.setenv("WASMSCOPE_COLLECTOR", str(app / "absent"))
    with dev_server() as printed:
        page = open_app(chromium, *printed(r"Local: +(\S+)"))
        page.click("button")
        wait_for(page, "document.querySelector('output').textContent === '55'")
        (message,) = printed(r".*wasmscope.*")
    assert "needs its Python collector" in message and "pip install" in message
    (app / "fib.spec.ts").write_text(SPEC)
    ((error,),) = (result["errors"] for result in run_suite("about:blank", "-g", "gate"))
    assert "needs its Python collector" in error["message"]


def test_the_fixture_answers_questions_and_attaches_the_profile_of_a_clean_build(app):
    run("node_modules/.bin/vite", "build")
    built = "".join(file.read_text() for file in (app / "dist").rglob("*.[hj]*"))
    assert not re.search(r"shim|127\.0\.0\.1|WASMSCOPE", built)
    write_app(app, {"fib.spec.ts": SPEC, "typed.ts": TYPED})
    flags = ("--noEmit", "--strict", "--module", "nodenext", "--types", "node")
    run(NODE_MODULES / ".bin/tsc", *flags, "fib.spec.ts", "typed.ts")
    with site(app / "dist") as url:
        results = run_suite(url, "-g", "questions|unsampled")
    assert [(result["status"], result["errors"]) for result in results] == [("passed", [])] * 2
    (attachment,) = results[0]["attachments"]
    assert load(attachment["path"]).function("whirl").sampled
    saved = load(attachment["path"], "step")
    assert (saved.complete, saved.function("fib").calls) == (True, fib_calls(10))


@only_packed
def test_the_gate_passes_ten_times_and_then_fails_ten_times_on_a_regression(app):
    def ten_runs():
        run("node_modules/.bin/vite", "build")
        with site(app / "dist") as url:
            return run_suite(url, "-g", "gate", "--repeat-each=10")

    (app / "fib.spec.ts").write_text(SPEC)
    assert [result["status"] for result in ten_runs()] == ["passed"] * 10
    (app / "main.js").write_text(MAIN.replace("fib(n)", "fib(1) && fib(n)"))
    failed = ten_runs()
    assert [result["status"] for result in failed] == ["failed"] * 10
    for result in failed:
        assert "fib in section 'step': calls is 178, over the budget of 177" in result["error"]["message"]
        assert "wasmscope profile" in [each["name"] for each in result["attachments"]]
