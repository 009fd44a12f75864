"""A function's source, and how it differs between two profiles."""

from dataclasses import asdict

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Token
from pygments.util import ClassNotFound

from collector.analysis.compare_lines import LineComparison
from collector.analysis.source_diff import source_diff
from collector.model.profile import Function
from collector.present.report.line_changes import line_change_rows
from collector.present.views.question import Question
from collector.present.views.subject import Subject
from collector.present.views.wire import Answer
from collector.runtimes.registry import runtime_of

# Highlighting takes about a second for this many characters.
_LONGEST_HIGHLIGHTED = 300_000
_STYLES = (
    (Token.Comment, "comment"),
    (Token.Literal.String, "string"),
    (Token.Literal.Number, "number"),
    (Token.Keyword, "keyword"),
    (Token.Operator.Word, "keyword"),
    (Token.Name.Function, "definition"),
    (Token.Name.Class, "definition"),
    (Token.Name.Decorator, "definition"),
)


def source(subject: Subject, question: Question) -> Answer:
    """Each line is a list of [style, text], so the page never has to parse markup."""
    key = question.subject
    # In a comparison, a function that is gone has its text in the earlier profile.
    for profile in subject.profiles:
        owner = next((function for function in profile.functions if function.source == key), None)
        if owner and (text := profile.detail.source(key)) is not None:
            return {"lines": _highlighted(text, owner)}
    return {"lines": []}


def change(subject: Subject, question: Question) -> Answer:
    functions = subject.comparison(question.scope).functions
    new, base = subject.profiles
    number = int(question.subject) if question.subject.isdecimal() else len(functions)
    if number >= len(functions):
        return {"lines": [], "figures": []}
    scope, metric = question.scope, subject.select(question.scope).metric
    compared = subject.remember(
        "line changes", scope, lambda: LineComparison(base, new, metric, scope.section, scope.occurrence)
    )
    return {
        "lines": [asdict(line) for line in source_diff(base, new, functions[number])],
        "figures": line_change_rows(compared.of(functions[number]), metric, "Line", str),
    }


def _highlighted(text: str, owner: Function) -> list[list[list[str]]]:
    lexer = _lexer(owner) if len(text) <= _LONGEST_HIGHLIGHTED else get_lexer_by_name("text", stripnl=False)
    lines: list[list[list[str]]] = [[]]
    for token, value in lexer.get_tokens(text):
        style = next((style for parent, style in _STYLES if token[: len(parent)] == parent), "")
        for number, part in enumerate(value.split("\n")):
            if number:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1][1] += part
            elif part:
                lines[-1].append([style, part])
    return lines[:-1]


def _lexer(function: Function) -> Lexer:
    try:
        if language := runtime_of(function).language:
            return get_lexer_by_name(language, stripnl=False)
        return get_lexer_for_filename(function.file or "", stripnl=False)
    except ClassNotFound:
        return get_lexer_by_name("text", stripnl=False)
