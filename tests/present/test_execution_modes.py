from markdown_it import MarkdownIt

from tests.support.command import collector
from tests.support.mixed_app import write_mixed_app
from tests.support.recording import Report
from tests.support.synthetic import Call, write_profile


def test_time_by_mode_and_by_transition(tmp_path):
    report = Report(write_mixed_app(tmp_path / "app.wprof"), "--view", "aot")
    assert [(one["name"], one["calls"], one["self_ms"]) for one in report.data["modes"]] == [
        ("compiled", 2, 50),
        ("interpreted", 3, 40),
        ("[compiled → interpreted]", 3, 8),
        ("[interpreted → compiled]", 1, 2),
    ]
    crossed = [(one["caller"], one["commonest_callee"], one["calls"]) for one in report.data["transitions"]]
    assert crossed == [("Shop.Cart.Run", "Shop.Cart.Total", 3), ("Shop.Cart.Total", "Shop.Cart.Price", 1)]
    marks = {one["name"]: one["compiled"] for one in report.functions if one["runtime"] == "dotnet"}
    assert marks == {
        "Shop.Cart.Run": True,
        "Shop.Cart.Price": True,
        "Shop.Cart.Total": False,
        "Shop.Cart.Log": False,
    }


def test_the_text_lists_what_fell_back(tmp_path):
    profile = write_mixed_app(tmp_path / "app.wprof")
    listed = collector("report", profile, "--view", "aot").stdout.partition("fell back to the interpreter\n")[
        2
    ]
    assert [line.split() for line in listed.splitlines()[:2]] == [
        ["35.0", "ms", "35.0%", "2", "45.0", "ms", "Shop.Cart.Total"],
        ["5.0", "ms", "5.0%", "1", "5.0", "ms", "Shop.Cart.Log"],
    ]
    first_screen = collector("report", profile).stdout
    assert "50% compiled, 40% interpreted, 10% in 4 transitions" in first_screen
    assert "Shop.Cart.Total  interpreted" in first_screen


def test_any_other_profile_says_so(tmp_path):
    profile = write_profile(tmp_path / "app.wprof", {"main": [Call("app.main", 0, 1000)]})
    assert "No method of this profile" in collector("report", profile, "--view", "aot").stdout


def test_names_stay_text_in_markdown(tmp_path):
    profile = write_mixed_app(tmp_path / "app.wprof")
    text = collector("report", profile, "--view", "aot", "--format", "markdown").stdout
    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    prose = [child.content for token in tokens for child in token.children or () if child.type == "text"]
    assert "Shop.Cart" in text
    assert "Shop.Cart" not in "".join(prose)
