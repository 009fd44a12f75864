"""A page reads a section of its own recording, and nothing else."""

import httpx
import pytest

from tests.support.fib_app import fib_app, fib_calls, open_app
from tests.support.recording import eventually, serve, stored_profiles

SECTIONS = 'wasmscope.section("a", () => fib(5)); wasmscope.section("a", () => fib(10))'
IDENTITY = """() => {
  const { known, key } = window[Symbol.for("wasmscope:recording")];
  return { recording: known.recording, thread: key };
}"""


@pytest.mark.parametrize("has_symbols", [False, True])
def test_only_the_recordings_key_gives_figures_and_never_with_private_symbols(
    chromium, tmp_path, has_symbols
):
    app = fib_app(tmp_path / "app", SECTIONS)
    with serve(app, *("--symbols", app) * has_symbols) as served:
        page = open_app(chromium, served.app)
        own = {**page.evaluate(IDENTITY), "after": 1, "section": "a"}
        (profile,) = eventually(lambda: [each for each in stored_profiles() if len(each.sections) == 2])

        def ask(**changes):
            return httpx.post(f"{served.ui}page/cell", json={**own, **changes})

        answer = ask().json()
        assert (f"{fib_calls(10)} calls" in answer["text"]) != has_symbols
        assert answer["link"].startswith(f"/#profile={profile.info.id}&section=a")
        assert "fib" not in ask(section="b").json()["text"]
        refused = ask(recording=profile.info.id), ask(thread="other"), ask(after="1")
        assert [each.status_code for each in refused] == [404, 404, 400]
