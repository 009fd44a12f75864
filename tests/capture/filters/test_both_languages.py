"""The collector and the shim evaluate the same compiled rules on the cases of cases.json."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

from collector.capture.filters.rules import selects
from collector.capture.options import compile_filters
from tests.support.typescript import evaluate

TABLE = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))
FUNCTIONS, CASES = TABLE["functions"], TABLE["cases"]
RULES = [compile_filters(case["filters"]) for case in CASES]
IN_THE_SHIM = """
import { Filter } from "hooks/filter";
export default RULES.map((rules) => {
  const filter = new Filter(rules);
  const selected = Object.keys(FUNCTIONS).filter((key) => filter.selects(FUNCTIONS[key]));
  return [selected, filter.takeUse()?.matched ?? []];
});
"""


def in_the_collector(rules):
    matched = set()
    return [key for key, function in FUNCTIONS.items() if selects(rules, function, matched)], matched


@pytest.fixture(scope="module", params=["collector", "shim"])
def outcomes(request, tmp_path_factory):
    if request.param == "collector":
        return [in_the_collector(rules) for rules in RULES]
    rules = [[asdict(rule) for rule in each] for each in RULES]
    given = f"const RULES = {json.dumps(rules)}, FUNCTIONS = {json.dumps(FUNCTIONS)};"
    return evaluate(given + IN_THE_SHIM, tmp_path_factory.mktemp("filter"))


@pytest.mark.parametrize("number", range(len(CASES)), ids=lambda number: str(CASES[number]["filters"]))
def test_case(outcomes, number):
    selected, matched = outcomes[number]
    assert selected == CASES[number]["selected"].split()
    assert [rule.text for rule in RULES[number] if rule.text not in matched] == CASES[number].get(
        "unmatched", []
    )
