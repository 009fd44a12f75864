"""A JSON source map. For wasm it has one generated line, whose columns are file offsets."""

import json
from typing import Any, NoReturn

import numpy as np

from collector.model.tree import Ints, Mask
from collector.symbols.decoding import decoded_text, opening_text
from collector.symbols.outline import Outline
from collector.symbols.source import (
    FileFormat,
    Location,
    MalformedSymbolsError,
    MismatchError,
    Origin,
    SourceKind,
    SymbolSource,
)

_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_COMMA, _INVALID = 64, 65
_DIGIT_VALUES = np.full(256, _INVALID, np.uint8)
_DIGIT_VALUES[list(_DIGITS + b",")] = np.arange(_INVALID)
# A number is base 64 digits of 5 bits each, lowest first; bit 5 says that more follow. Its bit 0 is the sign.
_MORE = 32
_MOST_DIGITS = 7
_ABSENT = -1
_XSSI_GUARD = ")]}'"
_LEAST_SHARE_ON_INSTRUCTIONS = 0.9
_OFFSETS_THAT_CONFIRM = 10


class SourceMap:
    def __init__(self, text: str, file: str) -> None:
        self.file = file
        document = self._parse(text)
        root = document.get("sourceRoot")
        prefix = root.rstrip("/") + "/" if isinstance(root, str) and root else ""
        self.files = [name and prefix + name for name in self._strings(document, "sources")]
        self.names = self._strings(document, "names")
        self.texts = dict(zip(self.files, self._strings(document, "sourcesContent"), strict=False))
        self.debug_id = (
            str(document.get("debugId") or document.get("debug_id") or "").replace("-", "").lower()
        )
        self.offset, self.file_id, self.line, self.name_id = self._decode(document["mappings"].rstrip(";"))

    def sources_for(self, outline: Outline) -> list[SymbolSource]:
        if reason := self._mismatch(outline):
            raise MismatchError(self.file, outline.name, reason)
        source = _MappedModule(self, outline)
        source.confirmed = len(self._sampled_offsets(outline)[0]) >= _OFFSETS_THAT_CONFIRM
        return [source]

    def _mismatch(self, outline: Outline) -> str | None:
        if self.debug_id and outline.build_id and self.debug_id[:32] != outline.build_id[:32]:
            return f"its debugId is {self.debug_id}, but the module's build id is {outline.build_id}"
        offsets = self.offset[self.file_id != _ABSENT]
        if not len(offsets) or not len(outline.starts):
            return "it maps no code"
        if offsets[0] < outline.code_start or offsets[-1] > outline.ends[-1]:
            return (
                f"it maps bytes {offsets[0]} to {offsets[-1]}, but the module's code is at "
                f"{outline.code_start} to {outline.ends[-1]}"
            )
        sampled, aligned = self._sampled_offsets(outline)
        if aligned.sum() < _LEAST_SHARE_ON_INSTRUCTIONS * len(aligned):
            return f"it maps byte {sampled[~aligned][0]} and others where no instruction starts"
        return None

    def _sampled_offsets(self, outline: Outline) -> tuple[Ints, Mask]:
        """The offsets that fall in the instructions that the outline knows, and which are at their start."""
        offsets = self.offset[self.file_id != _ABSENT]
        before = np.searchsorted(outline.instruction_starts, offsets, "right") - 1
        inside = offsets < np.append(outline.instruction_ends, 0)[before]
        return offsets[inside], offsets[inside] == outline.instruction_starts[before[inside]]

    def _parse(self, text: str) -> dict[str, Any]:
        if text.startswith(_XSSI_GUARD):
            text = "\n" + text.partition("\n")[2]
        try:
            document = json.loads(text)
        except json.JSONDecodeError as error:
            self._fail(f"line {error.lineno}, column {error.colno}", f"it is not whole JSON ({error.msg})")
        except (RecursionError, ValueError):
            self._fail("line 1", "it is not a source map")
        if not isinstance(document, dict) or not isinstance(document.get("mappings"), str):
            self._fail("line 1", 'it is JSON with no "mappings", so not the source map of a wasm module')
        return document

    def _strings(self, document: dict[str, Any], key: str) -> list[str]:
        items = document.get(key) or []
        if not isinstance(items, list) or not all(item is None or isinstance(item, str) for item in items):
            self._fail(f'"{key}"', "expected a list of strings")
        # JSON can spell half a surrogate pair, which no file or terminal takes.
        return [(item or "").encode(errors="replace").decode() for item in items]

    def _decode(self, mappings: str) -> tuple[Ints, Ints, Ints, Ints]:
        """A segment is 1, 4 or 5 numbers: steps in offset, file, line, column and name."""
        if ";" in mappings:
            self._fail_at(
                mappings.index(";"), "it has several generated lines, so it maps JavaScript, not wasm"
            )
        codes = _DIGIT_VALUES[np.frombuffer(mappings.encode("ascii", "replace") + b",", np.uint8)]
        is_comma = codes == _COMMA
        continued = (codes >= _MORE) & ~is_comma
        self._refuse_any(np.flatnonzero(codes == _INVALID), "a character is not base 64")
        self._refuse_any(np.flatnonzero(continued[:-1] & is_comma[1:]), "a number is cut short")
        firsts = np.flatnonzero(~is_comma & ~np.append(False, continued[:-1]))
        lengths = np.flatnonzero(codes < _MORE) - firsts + 1
        self._refuse_any(firsts[lengths > _MOST_DIGITS], "a number is too large")
        numbers = np.zeros(len(firsts), np.int64)
        for place in range(int(lengths.max(initial=0))):
            longer = np.flatnonzero(lengths > place)
            numbers[longer] |= (codes[firsts[longer] + place] % _MORE).astype(np.int64) << 5 * place
        steps = np.where(numbers & 1, -(numbers >> 1), numbers >> 1)
        segments = np.flatnonzero(np.append(True, is_comma)[firsts])
        sizes = np.diff(segments, append=len(numbers))
        self._refuse_any(firsts[segments[~np.isin(sizes, (1, 4, 5))]], "a segment is cut short or too long")

        def column(field: int, limit: int, problem: str) -> Ints:
            present = segments[sizes > field]
            values = np.cumsum(steps[present + field])
            self._refuse_any(firsts[present[(values < 0) | (values >= limit)]], problem)
            filled = np.full(len(segments), _ABSENT, np.int64)
            filled[sizes > field] = values
            return filled

        offset = column(0, 1 << 32, "an offset is out of range")
        order = np.argsort(offset, kind="stable")
        file_id = column(1, len(self.files), f"it uses more sources than the {len(self.files)} it lists")
        # Lines count from 0, and code that the compiler made up is on line -1.
        line = np.zeros(len(segments), np.int64)
        line[sizes > 1] = np.cumsum(steps[segments[sizes > 1] + 2]) + 1
        name_id = column(4, len(self.names), f"it uses more names than the {len(self.names)} it lists")
        return offset[order], file_id[order], line[order], name_id[order]

    def _refuse_any(self, positions: Ints, problem: str) -> None:
        if len(positions):
            self._fail_at(int(positions[0]), problem)

    def _fail_at(self, position: int, problem: str) -> NoReturn:
        self._fail(f'character {position + 1} of "mappings"', problem)

    def _fail(self, position: str, problem: str) -> NoReturn:
        raise MalformedSymbolsError(self.file, position, problem)


class _MappedModule(SymbolSource):
    origin = Origin.SOURCE_MAP

    def __init__(self, source_map: SourceMap, outline: Outline) -> None:
        self._map = source_map
        self._outline = outline

    def name(self, index: int) -> str | None:
        """Inlined code carries its own name, so the function's first and last segments must agree."""
        name_ids = self._map.name_id[self._segments(index) if self._map.names else slice(0)]
        if not len(name_ids) or name_ids[0] != name_ids[-1] or name_ids[0] == _ABSENT:
            return None
        return self._map.names[int(name_ids[0])]

    def location(self, index: int) -> Location | None:
        segments = self._segments(index)
        return self._location(segments[0]) if len(segments) else None

    def location_at(self, index: int, offset: int) -> Location | None:
        segment = int(np.searchsorted(self._map.offset, offset, "right")) - 1
        inside = segment >= 0 and int(self._map.offset[segment]) in self._outline.body(index)
        return self._location(segment) if inside else None

    def text(self, file: str) -> str | None:
        return self._map.texts.get(file) or None

    def _segments(self, index: int) -> Ints:
        body = self._outline.body(index)
        first, stop = np.searchsorted(self._map.offset, (body.start, body.stop))
        segments: Ints = first + np.flatnonzero(self._map.line[first:stop] > 0)
        return segments

    def _location(self, segment: int) -> Location | None:
        file_id, line = self._map.file_id[segment], int(self._map.line[segment])
        return Location(self._map.files[file_id], line) if line > 0 and self._map.files[file_id] else None


KIND = SourceKind(
    Origin.SOURCE_MAP,
    file_format=FileFormat(
        (".wasm.map",),
        recognises=lambda data: opening_text(data).startswith(("{", ")")),
        parse=lambda data, file: SourceMap(decoded_text(data, file), file),
    ),
    url_section="sourceMappingURL",
)
