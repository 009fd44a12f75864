from tests.present.exports.fixtures import case, case_path  # noqa: F401
