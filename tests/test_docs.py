"""The manual names only what exists."""

import re

import pytest
from click.testing import CliRunner

from collector.cli.main import main
from tests.support.command import ROOT

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_no_placeholder_is_left(page):
    assert re.findall(r"@@\w+@@|\b(?:TODO|TBD|FIXME)\b", page.read_text()) == []


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


@each_page
def test_the_source_files_named_exist(page):
    named = re.findall(r"`((?:collector|runtime_hooks|web_ui|tests)/[\w./]*)`", page.read_text())
    assert [path for path in named if not (ROOT / path).exists()] == []


@each_page
def test_commands_have_the_flags_shown(page):
    code = "\n".join(span.strip("`") for span in re.findall(r"(?s)```.*?```|`.*?`", page.read_text()))
    shown = re.findall(r"(?m)(?:^\s*|\$ |run: )collector ([a-z]+)\b([^|#\n]*)", code)
    for name, arguments in shown:
        helped = CliRunner().invoke(main, [name, "--help"])
        assert helped.exit_code == 0, name
        used = re.findall(r"(?<!\S)--[a-z-]+", arguments.partition(" -- ")[0])
        assert set(used) <= set(re.findall(r"--[a-z-]+", helped.output)), f"collector {name}{arguments}"
