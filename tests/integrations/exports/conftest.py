from tests.exports.fixtures import case, case_path  # noqa: F401
