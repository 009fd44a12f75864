import pytest

from tests.present.exports.cases import CASES, write_case


@pytest.fixture(scope="session")
def case_path(tmp_path_factory):
    """Gives the profile of a case, made once."""
    folder, paths = tmp_path_factory.mktemp("cases"), {}

    def find(name):
        if name not in paths:
            paths[name] = write_case(name, folder)
        return paths[name]

    return find


@pytest.fixture(
    params=[pytest.param(name, marks=[pytest.mark.integration] * (name == "recorded")) for name in CASES]
)
def case(request, case_path):
    return case_path(request.param)
