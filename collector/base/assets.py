"""The built browser code that ships inside the package."""

from pathlib import Path

from collector.errors import CollectorError

STATIC_FOLDER = Path(__file__).parents[1] / "static"


def asset_path(name: str) -> Path:
    path = STATIC_FOLDER / name
    if not path.exists():
        raise CollectorError(
            f"{path} is not built. Run `make build` in the checkout, or reinstall wasmscope."
        )
    return path
