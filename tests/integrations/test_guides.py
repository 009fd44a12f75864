"""docs/guides.md, run as it is written."""

import re
import shlex

import pytest

from tests.support.command import NODE_MODULES, ROOT, collector

GUIDES = dict(re.findall(r"(?ms)^## ([^\n]+)\n(.*?)(?=^## |\Z)", (ROOT / "docs/guides.md").read_text()))
# Times and shares differ from run to run. Lines, hits and bytes do not.
VARYING = re.compile(r"~?[\d.]+ (?:µs|ms|s)\b|\d+%")


def steady(line):
    return VARYING.sub("", line).strip()


@pytest.mark.parametrize("title", GUIDES)
def test_each_command_prints_what_the_guide_shows(title, tmp_path):
    (tmp_path / "node_modules").symlink_to(NODE_MODULES)
    for text, name in re.findall(r"(?s)```python\n(# (\S+)\n.*?)```", GUIDES[title]):
        (tmp_path / name).write_text(text)
    steps = re.findall(r"(?s)\$ collector ([^\n]+)\n(.*?) *```", GUIDES[title])
    assert any(shown for _, shown in steps)
    for command, shown in steps:
        printed = list(map(steady, collector(*shlex.split(command), cwd=tmp_path).stdout.splitlines()))
        assert [line for line in shown.splitlines() if steady(line) not in printed] == [], printed
