"""Compiles `--callspec`, which takes the syntax of Mono's profiler and tracer.

The rules test fields that the .NET adapter gives each method, spelled as in the assembly's metadata:
`namespace`, `type` (`Shop.Cart/Line`, ``Shop.List`1``) and `method` (`get_Total`). For a lambda, a local
function or a state machine they are those of the method that declares it.
"""

import re
from typing import NoReturn

from collector.capture.filters.rules import Rule, literal
from collector.errors import UsageError
from collector.model.profile import DOTNET

_NAME = re.compile(r"[\w`-]+(?:[./+][\w`-]+)*")
_METHOD_NAME = re.compile(r"\.?[\w`-]+(?:\.[\w`-]+)*")
_FORMS = "all, N:Namespace, T:Namespace.Type, M:Type:Method or an assembly name"
_MEANINGLESS = {
    "program": "Name the app's assembly instead",
    "wrapper": "The runtime's wrappers are never recorded; --native shows the runtime itself",
    "disabled": "Recording cannot start switched off; mark a section to look at part of a run",
    "E:": "Exceptions are events; record them with --events exceptions",
}


def compile_callspec(spec: str) -> list[Rule]:
    """As in Mono, an empty callspec means `all`."""
    terms = [term.strip() for term in spec.split(",") if term.strip()] or ["all"]
    rules = [_compile_term(term) for term in terms]
    first = rules[0]
    if not first.include:
        # A callspec starts excluded. A leading include does that, and this one is overruled at once.
        rules.insert(0, Rule(first.text, True, first.conditions))
    return rules


def _compile_term(term: str) -> Rule:
    body = term.lstrip("+")
    include = not body.startswith("-")
    body = body.removeprefix("-")
    for word, remedy in _MEANINGLESS.items():
        if body == word or (word.endswith(":") and body.startswith(word)):
            _refuse(term, f"Mono's {word!r} has no meaning here. {remedy}")
    return Rule(term, include, {"runtime": f"{DOTNET}$", **_conditions(term, body)})


def _conditions(term: str, body: str) -> dict[str, str]:
    kind, colon, name = body.partition(":")
    if not colon:
        return {} if body == "all" else {"module": literal(_checked(term, body)) + "$"}
    if kind == "N":
        # A bare `N:` is the global namespace.
        return {"namespace": literal(name and _checked(term, name)) + "$"}
    if kind == "T":
        return {"type": _type_pattern(_checked(term, name)) + "(?:/|$)"}
    if kind != "M":
        _refuse(term, f"{kind + colon!r} is not a kind of term. Use {_FORMS}")
    return _method_conditions(term, name)


def _method_conditions(term: str, text: str) -> dict[str, str]:
    type_name, colon, method = text.rpartition(":")
    if not colon or not method:
        _refuse(term, "a method is written M:Type:Method, such as M:Shop.Cart:Add")
    conditions = {"method": literal(_checked(term, method, _METHOD_NAME)) + "$"}
    if type_name := type_name.removesuffix(":"):
        any_namespace = "" if "." in type_name else r"(?:.*[./])?"
        conditions["type"] = any_namespace + _type_pattern(_checked(term, type_name)) + "$"
    return conditions


def _type_pattern(name: str) -> str:
    """A nested type may follow its outer type after `.`, `/` or `+`."""
    return "[./]".join(map(literal, re.split(r"[./+]", name)))


def _checked(term: str, name: str, syntax: re.Pattern[str] = _NAME) -> str:
    if "*" in name:
        _refuse(term, "callspec names match exactly. For wildcards use --include and --exclude")
    if name.startswith("-") or not syntax.fullmatch(name):
        _refuse(term, f"{name!r} is not a name. Separate terms with commas; each is {_FORMS}")
    return name


def _refuse(term: str, reason: str) -> NoReturn:
    raise UsageError(f"Bad callspec term {term!r}: {reason}.")
