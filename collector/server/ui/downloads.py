"""Files that a route hands out, and the options of an export as URL parameters."""

import re
from collections.abc import Mapping

from flask import Response

from collector.errors import UsageError
from collector.present.exports.exporter import Exporter, ExportOptions


def as_download(response: Response, name: str) -> Response:
    plain_name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
    response.headers["Content-Disposition"] = f'attachment; filename="{plain_name}"'
    return response


def export_options(exporter: Exporter, parameters: Mapping[str, str]) -> ExportOptions:
    texts = {}
    for name, text in parameters.items():
        if name not in exporter.options:
            takes = ", ".join(exporter.options) or "none"
            raise UsageError(f"The {exporter.name} format has no parameter {name!r}. It takes: {takes}.")
        texts[name] = text + exporter.options[name].sign if text[-1:].isdigit() else text
    return exporter.parse_options(texts)
