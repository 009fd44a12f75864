"""Turns linker symbols into the names that people wrote."""

import re

from collector.symbols.demangler import demangle

# Past this, a crafted symbol can exhaust the native demangler's stack.
_LONGEST_SYMBOL = 4096
# What tools call a function whose name they do not know.
_PLACEHOLDER = re.compile(r"\$?(?:func|fimport\$|\.Lfunction_)?\d+|wasm-function\[\d+\]|\s*")
_BINARYEN_ESCAPE = re.compile(rb"\\([0-9a-f]{2})")
# Binaryen and LLVM put these around a symbol when they derive a function from another.
_DERIVED = re.compile(r"((?:[\w-]++\$)+)?_?(_[ZR](?:[^.]++|\.(?!llvm\.|\d+$))+)(\.llvm\.\w+|\.\d+)?")
# wasm-bindgen turns `::` into `__` in an export, and Binaryen numbers a name that it has seen before.
_RUST_HASH = re.compile(
    r"(?:::|__)h[0-9a-f]{16}(?:\.\d+|_\d+|\[\d+\]| \(\.[\w.]+\)|\.llvm\.\w+)?(?=$| \w+ shim$)"
)
# What follows a crate's name where rustc's own demangler has spelled out a symbol of the newer scheme.
_CRATE_HASH = re.compile(r"(?<=\w)\[[0-9a-f]{1,16}\](?=::)|(?<=[a-z\d])_[0-9a-f]{14,16}(?=___)")
_RUST_ESCAPE = re.compile(r"(?:^|(?<=::))_(?=\$)|\$(SP|BP|RF|LT|GT|LP|RP|C|u[0-9a-f]{2,5})\$|\.\.")
_RUST_CHARACTERS = {"SP": "@", "BP": "*", "RF": "&", "LT": "<", "GT": ">", "LP": "(", "RP": ")", "C": ","}
_CPP_TOKEN = re.compile(r"\(anonymous namespace\)|\boperator\b|decltype ?\(|->|[<>() ]")


def readable_name(symbol: str) -> str | None:
    """None if the symbol is only a placeholder. One that cannot be demangled is returned as it is."""
    if _PLACEHOLDER.fullmatch(symbol):
        return None
    if "\\" in symbol:
        symbol = _unescape(symbol)
    if len(symbol) > _LONGEST_SYMBOL:
        return symbol
    prefix = ""
    if (parts := _DERIVED.fullmatch(symbol)) and (demangled := demangle(parts[2])):
        prefix, symbol = parts[1] or "", demangled
    if "]::" in symbol or "___" in symbol:
        symbol = _CRATE_HASH.sub("", symbol)
    if ("::h" in symbol or "__h" in symbol) and _RUST_HASH.search(symbol):
        return prefix + _RUST_ESCAPE.sub(_rust_character, _RUST_HASH.sub("", symbol))
    return prefix + (_without_return_type(symbol) if ">(" in symbol else symbol)


def _unescape(symbol: str) -> str:
    raw = _BINARYEN_ESCAPE.sub(
        lambda match: bytes.fromhex(match[1].decode()), symbol.encode(errors="replace")
    )
    return raw.decode(errors="replace")


def _rust_character(match: re.Match[str]) -> str:
    """Rust's legacy symbols are C++ symbols with these escapes inside. Linkers undo only the C++ half."""
    if not (code := match[1]):
        return "::" if match[0] == ".." else ""
    if code in _RUST_CHARACTERS:
        return _RUST_CHARACTERS[code]
    character = chr(int(code[1:], 16))
    return character if character.isprintable() else match[0]


def _without_return_type(name: str) -> str:
    """Only C++ templates spell theirs out. Without it, a name starts with its namespace, as filters need."""
    depth = start = 0
    for token in _CPP_TOKEN.finditer(name):
        text = token[0]
        if depth == 0 and text == "(" and name.startswith(("(*", "(&"), token.start()):
            return name
        if depth == 0 and text in ("(", "operator"):
            return name if "thunk to " in name[:start] else name[start:]
        if text in ("<", "(") or text.startswith("decltype"):
            depth += 1
        elif text in (">", ")"):
            depth -= 1
        elif text == " " and depth == 0:
            start = token.end()
    return name
