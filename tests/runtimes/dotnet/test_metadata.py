"""The collector's reader of assemblies, which must name a method just as the page's does."""

import random
from pathlib import Path

import pytest

from collector.runtimes.dotnet.metadata.assembly import Assembly
from collector.runtimes.dotnet.metadata.csharp_names import describe_method
from collector.runtimes.dotnet.metadata.tables import MetadataError, Table
from collector.runtimes.dotnet.metadata.tokens import resolve_method
from examples.blazor.site import stock_framework
from tests.support.dotnet import TEST_APP
from tests.support.typescript import evaluate

DEMO = TEST_APP / "release/Demo.dll"
(CORE_LIBRARY,) = stock_framework(10).glob("System.Private.CoreLib*.wasm")
ARGUMENTS = ["int", "Row", "string", "A<B>"]
IN_THE_PAGE = """
import { describeMethod } from "hooks/adapters/dotnet/csharp_names";
import { Assembly } from "hooks/adapters/dotnet/metadata/assembly";
import { Metadata } from "hooks/adapters/dotnet/metadata/tables";
const bytes = process.getBuiltinModule("fs").readFileSync(PATH);
const assembly = new Assembly(new Metadata(() => bytes, bytes.indexOf("BSJB\\x01\\x00\\x01\\x00")));
export default Array.from({ length: assembly.methodCount }, (_, at) => {
  const count = assembly.typeOf(at + 1).typeParameters.length + assembly.methodTypeParameters(at + 1).length;
  const one = describeMethod(assembly, at + 1, ARGUMENTS.slice(0, count));
  return one ? [one.name, one.definition, one.namespace, one.type, one.method] : null;
});
"""


def described(assembly):
    for row in range(1, assembly.method_count + 1):
        count = len(assembly.type_of(row).type_parameters) + len(assembly.method_type_parameters(row))
        method = describe_method(assembly, row, ARGUMENTS[:count])
        yield method and list(method)


@pytest.mark.parametrize("path", [DEMO, CORE_LIBRARY], ids=lambda path: path.name)
def test_every_method_is_named_as_in_the_page(path, tmp_path):
    source = IN_THE_PAGE.replace("PATH", repr(path.as_posix())).replace("ARGUMENTS", repr(ARGUMENTS))
    expected = evaluate(source, tmp_path)
    assert len(expected) > 100
    assert list(described(Assembly(path.read_bytes()))) == expected


def test_a_token_leads_to_an_instance_in_this_or_another_assembly():
    others = [
        Assembly(path.read_bytes())
        for path in (CORE_LIBRARY, *stock_framework(10).glob("System.Linq.*.wasm"))
    ]
    demo = Assembly(DEMO.read_bytes())
    names = set()
    for row in range(1, demo.metadata.rows(Table.METHOD_SPEC) + 1):
        try:
            names.add(resolve_method(demo, Table.METHOD_SPEC << 24 | row, others).name)
        except MetadataError as error:
            assert "0 methods fit" in str(error)
    # As written in Calls.cs.
    assert "Demo.Iterators.Repeat<string>" in names
    assert "System.Linq.Enumerable.Select<int, string>(IEnumerable<TSource>, Func<TSource, TResult>)" in names


def test_damage_is_an_error_of_its_own_kind():
    whole, chance = Path(DEMO).read_bytes(), random.Random(16)
    root, refused = whole.index(b"BSJB"), 0
    for _ in range(150):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(root, len(whole))])])
        for _ in range(20):
            data[min(root + int(chance.expovariate(1 / 4000)), len(data) - 1)] = chance.randrange(256)
        try:
            list(described(Assembly(bytes(data))))
        except MetadataError:
            refused += 1
    assert refused > 20
