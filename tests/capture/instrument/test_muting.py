from collector.capture.filters.rules import selects
from collector.capture.instrument import muting
from collector.model.profile import Function
from collector.store.reader import open_profile
from tests.support.synthetic import Call, write_profile


def wasm(name, index, source="name-section"):
    return Function(name, "wasm", "app.wasm", index=index, module_hash="old", name_source=source)


def fields(name, index, module_hash):
    return {"name": name, "runtime": "wasm", "index": str(index), "module_hash": module_hash}


def profile_of(path, **info):
    def calls(function, count, each_us, children=()):
        return [Call(function, 0, each_us, [*children]) for _ in range(count)]

    children = [
        *calls(wasm("operator+(int)", 1), 1500, 0),
        *calls(wasm("wasm-function[2]", 2, "none"), 1200, 0),
        *calls(wasm("rare", 3), 999, 0),
        *calls(wasm("dispatch", 4), 1000, 5, calls(wasm("slow", 5), 1, 5)),
        *calls("app.tiny", 1000, 0),
    ]
    return open_profile(write_profile(path, {"main": [Call("app.main", 0, 9000, children)]}, **info))


def test_mutes_what_is_both_hot_and_tiny(tmp_path):
    muted = muting.hot_functions(profile_of(tmp_path / "a.wprof"))
    assert [(each["name"], each["calls"]) for each in muted] == [
        ("operator+(int)", 1500),
        ("wasm-function[2]", 1200),
        ("app.tiny", 1000),
    ]
    assert "operator+(int), wasm-function[2], app.tiny." in muting.notice(muted).message


def test_goes_by_index_in_the_same_module_and_by_name_in_a_rebuilt_one(tmp_path):
    rules = muting.rules(muting.hot_functions(profile_of(tmp_path / "a.wprof")))
    assert not selects(rules, fields("wasm-function[2]", 2, "old"))
    assert selects(rules, fields("operator+(int)", 11, "old"))
    assert not selects(rules, fields("operator+(int)", 11, "new"))
    assert selects(rules, fields("wasm-function[2]", 2, "new"))
    assert not selects(rules, {"name": "app.tiny", "runtime": "python"})
    assert selects(rules, {"name": "app.tiny.inner", "runtime": "python"})


def test_what_the_earlier_profile_muted_stays_muted(tmp_path):
    before = {"name": "x", "runtime": "js", "calls": 9000, "module_hash": "old", "index": 0, "named": True}
    assert muting.hot_functions(profile_of(tmp_path / "a.wprof", options={"muted": [before]}))[0] == before
