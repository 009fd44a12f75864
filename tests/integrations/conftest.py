import shutil
import subprocess

import pytest

from tests.support.command import ROOT
from tests.support.toolchains import run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The tracked files as they are now, with nothing built."""
    folder = tmp_path_factory.mktemp("repository")
    for name in subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True).split("\0")[:-1]:
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Copy"]):
        run("git", *step, cwd=folder)
    return folder
