import shutil
from pathlib import Path

import pytest

from tests.support.fib_app import fib_module


@pytest.fixture
def programs(tmp_path, monkeypatch):
    folder = shutil.copytree(Path(__file__).with_name("programs"), tmp_path / "my programs")
    (folder / "fib.wasm").write_bytes(fib_module())
    monkeypatch.chdir(folder)
    return folder
