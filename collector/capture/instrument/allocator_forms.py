"""The functions of the allocators that are known by name, and how a user names others."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from collector.errors import UsageError


class Argument(StrEnum):
    SIZE = "size"
    # By which the size is multiplied.
    COUNT = "count"
    # The one that is freed, or resized if there is a size too.
    BLOCK = "block"
    # Where the new block's address is stored. The result is then 0 on success.
    OUT = "out"
    OTHER = "_"


# What each parameter is. A function with a size gives a block.
Shape = tuple[Argument, ...]


def _shapes(*texts: str) -> tuple[Shape, ...]:
    return tuple(tuple(map(Argument, text.split())) for text in texts)


class Form(NamedTuple):
    # Matches the whole of a readable name.
    names: str
    # No two have the same length. An optimiser drops a parameter that is unused, or always the same.
    shapes: tuple[Shape, ...]


# Those of C, which are also what a user can name.
ROLES = {
    role: _shapes(text)[0]
    for role, text in {
        "malloc": "size",
        "calloc": "count size",
        "realloc": "block size",
        "free": "block",
        "aligned_alloc": "_ size",
        "memalign": "_ size",
        "posix_memalign": "out _ size",
    }.items()
}

_C = "(?:dl|emmalloc_|mi_|__libc_|emscripten_builtin_)?"
# Not the placement forms, which allocate nothing.
_CPP_OPTIONS = r"(?:, std::align_val_t)?(?:, std::nothrow_t const&)?\)"
_RUST = "(?:__rustc::)?__(?:rust|rdl|rg)_"
_DLMALLOC = "<?dlmalloc::dlmalloc::Dlmalloc<.*>::"

FORMS = (
    *(Form(_C + role, (shape,)) for role, shape in ROLES.items()),
    Form(_C + "reallocarray|mi_reallocn|mi_recalloc", _shapes("block count size")),
    Form("mi_(?:zalloc|malloc_small|zalloc_small|new|new_nothrow)", _shapes("size")),
    Form("mi_(?:malloc|zalloc|new)_aligned", _shapes("size _")),
    Form("mi_realloc_aligned", _shapes("block size _")),
    Form("mi_free_(?:size|aligned|size_aligned)", _shapes("block _", "block _ _")),
    Form(r"operator new(?:\[\])?\(unsigned long" + _CPP_OPTIONS, _shapes("size", "size _", "size _ _")),
    Form(
        r"operator delete(?:\[\])?\(void\*(?:, unsigned long)?" + _CPP_OPTIONS,
        _shapes("block", "block _", "block _ _"),
    ),
    Form(_RUST + "alloc(?:_zeroed)?", _shapes("size _", "size")),
    Form(_RUST + "realloc", _shapes("block _ _ size", "block _ size")),
    Form(_RUST + "dealloc", _shapes("block _ _", "block _", "block")),
    Form(_DLMALLOC + "malloc", _shapes("_ size", "size")),
    Form(_DLMALLOC + "memalign", _shapes("_ _ size", "_ size")),
    Form(_DLMALLOC + "realloc", _shapes("_ block size", "block size")),
    Form(_DLMALLOC + "free", _shapes("_ block", "block")),
)


class NamedAllocator(NamedTuple):
    """From `--allocator`. The function may have more parameters after those of its role."""

    role: str
    name: str
    # Parameters before those of its role, such as an arena.
    skipped: int = 0

    @property
    def shape(self) -> Shape:
        return (Argument.OTHER,) * self.skipped + ROLES[self.role]

    def __str__(self) -> str:
        return f"{self.role}={self.name}" + (f"@{self.skipped}" if self.skipped else "")


def parse_allocators(texts: Iterable[str]) -> tuple[NamedAllocator, ...]:
    named = []
    # A C++ name has commas of its own.
    for term in (term for text in texts for term in re.split(r",(?=\s*\w+\s*=)", text)):
        parts = re.fullmatch(r"\s*(\w+)\s*=\s*([^@\s][^@]*?)(?:@(\d))?\s*", term)
        if not parts or parts[1] not in ROLES:
            raise UsageError(
                f"The allocator {term!r} is not ROLE=NAME[@N], as in malloc=my_alloc,free=my_free. "
                f"The roles are {', '.join(ROLES)}."
            )
        named.append(NamedAllocator(parts[1], parts[2], int(parts[3] or 0)))
    return tuple(named)
