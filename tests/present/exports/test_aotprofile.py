"""What the export refuses or warns of. tests/integrations/dotnet/ has Mono read it."""

import json

import pytest

from collector.errors import CollectorError
from collector.model.profile import Function
from collector.present.exports.registry import export_stream
from collector.store.reader import open_profile
from collector.store.writer import ProfileWriter
from tests.support.command import collector
from tests.support.mixed_app import write_mixed_app
from tests.support.synthetic import Call, write_profile

ADD = {
    "function": "Shop.Cart.Add",
    "type": ["Shop", "Shop.Cart", []],
    "name": "Add",
    "typeArguments": [],
    "parameters": 0,
    "signature": "void()",
}


def write_stock_app(path, *attachments, **info):
    calls = [Call(Function(f"Shop.Cart.{name}", "dotnet", "Shop"), 0, 5) for name in ("Add", "Pay")]
    writer = ProfileWriter(write_profile(path, {"main": calls}, **info))
    for text in attachments:
        writer.add_attachment("dotnet-methods", text)
    writer.commit()
    return path


def batch(**changes):
    return json.dumps({"guids": {"Shop": "0"}, "methods": [ADD | changes]})


REFUSED = {
    "none ran here": lambda path: write_profile(path, {"main": [Call("app.main", 0, 5)]}),
    "already compiled": write_mixed_app,
    "no list of its": write_stock_app,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_another_kind_of_profile_is_refused(tmp_path, reason):
    with pytest.raises(CollectorError, match=reason):
        export_stream(open_profile(REFUSED[reason](tmp_path / "a.wprof")), "aotprofile")


@pytest.mark.parametrize(
    "text",
    ["{", "[]", batch(name=1), batch(parameters=1 << 40), batch(type=["Other", "A.B", []], function=None)],
)
def test_a_damaged_list_is_refused(tmp_path, text):
    with pytest.raises(CollectorError, match="is damaged"):
        export_stream(open_profile(write_stock_app(tmp_path / "a.wprof", text)), "aotprofile")


def test_it_says_what_is_missing_and_lists_a_method_once(tmp_path):
    path = write_stock_app(tmp_path / "a.wprof", batch(), batch(), options={"filters": ["+Shop"]})
    said = " ".join(
        collector("export", path, "--format", "aotprofile", "-o", tmp_path / "out").stderr.split()
    )
    assert "not listed, such as Shop.Cart.Pay" in said
    assert "record with no filter" in said
    assert (tmp_path / "out").read_bytes().count(b"void()") == 1
