"""Compares two folders of profiles, paired by label."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from collector.cli.compare_output import LAYOUTS, json_document
from collector.errors import CollectorError, UsageError
from collector.present.report.blocks import counted
from collector.present.report.comparison import Report
from collector.present.report.markdown import code_span, plain_tildes
from collector.present.terminal import printable
from collector.store.folder import Store


@dataclass
class Batch:
    # By label.
    reports: dict[str, Report] = field(default_factory=dict)
    only_in_base: list[str] = field(default_factory=list)
    only_in_new: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Why a file could not be read, or a pair not compared. The others still are.
    errors: list[str] = field(default_factory=list)


def compare_folders(base: Path, new: Path, report_on: Callable[[Path, Path], Report]) -> Batch:
    if not (base.is_dir() and new.is_dir()):
        folder, other = (base, new) if base.is_dir() else (new, base)
        raise UsageError(f"{folder} is a folder, and {other} is not. Give two folders, or two profiles.")
    batch = Batch()
    before, after = _by_label(base, batch), _by_label(new, batch)
    if not (shared := sorted(before.keys() & after.keys())):
        problem = (
            f"No profile in {base} has the label of one in {new}. Record both with the same --label; "
            "`collector list --store DIR` shows a folder's labels."
        )
        raise CollectorError("\n".join([*batch.errors, problem]))
    batch.only_in_base, batch.only_in_new = sorted(before.keys() - shared), sorted(after.keys() - shared)
    for label in shared:
        try:
            report = batch.reports[label] = report_on(before[label], after[label])
        except UsageError:
            raise
        except CollectorError as error:
            batch.errors.append(f"{label}: {error}")
        else:
            batch.warnings += [f"{label}: {warning}" for warning in report.comparison.warnings]
    return batch


def _by_label(folder: Path, batch: Batch) -> dict[str, Path]:
    """The newest of each label. A profile with none goes by its file's name."""
    profiles, errors = Store(folder).scan()
    batch.errors += map(str, errors)
    found = {profile.info.label or profile.id: profile.path for profile in reversed(profiles)}
    if older := len(profiles) - len(found):
        batch.warnings.append(
            f"Only the newest of each label in {folder} is used, which leaves out {older:,}."
        )
    return found


def batch_lines(batch: Batch, form: str, views: Sequence[str], top: int) -> Iterator[str]:
    """A line for each label, and then each whole comparison."""
    is_markdown = form == "markdown"
    quote, item, heading = (code_span, "- ", "## ") if is_markdown else (printable, "  ", "== ")
    yield f"{heading * is_markdown}{counted(len(batch.reports), 'pair')} of profiles" + "\n" * is_markdown
    for label, report in batch.reports.items():
        gate = "" if report.verdict is None else f" Gate {'passed' if report.verdict.passed else 'FAILED'}."
        line = f"{item}{quote(label)}: {report.summary(quote)[0]}{gate}"
        yield plain_tildes(line) if is_markdown else line
    for role, labels in (("BASE", batch.only_in_base), ("NEW", batch.only_in_new)):
        yield from (f"{item}{quote(label)}: not compared, as only {role} has it." for label in labels)
    yield from (f"{item}Not compared: {quote(error)}" for error in batch.errors)
    for label, report in batch.reports.items():
        yield f"\n{heading}{quote(label)}\n"
        yield from LAYOUTS[form](report, views, top)


def batch_json(batch: Batch) -> dict[str, Any]:
    return {
        "comparisons": [{"label": label, **json_document(report)} for label, report in batch.reports.items()],
        "only_in_base": batch.only_in_base,
        "only_in_new": batch.only_in_new,
        "errors": batch.errors,
    }
