from tests.capture.ingest.fuzz import check


def test_a_damaged_conversation_is_refused_or_gives_a_profile_that_opens(tmp_path):
    accepted = [check(seed, tmp_path) for seed in range(300)]
    assert 20 < sum(accepted) < 280
