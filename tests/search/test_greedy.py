from toys import attack_given


def test_ranks_by_saliency_times_gain_not_by_raw_fitness():
    # f is 0.3 at first. Saliencies 0.19, 0, 0 and gains 0.10, 0.15, 0.11 give priorities
    # 0.121, 0.15 and 0.11; with raw fitness for gain they would be 0.484, 0.45 and 0.41.
    fitness = {"a b c": 0.3, "[UNK] b c": 0.49, "x b c": 0.4, "a y c": 0.45, "a b z": 0.41}
    fitness |= {"x y c": 0.48, "x y z": 0.6}
    asked = []

    def model(texts):
        asked.extend(texts)
        return [[1 - fitness.get(text, 0.3), fitness.get(text, 0.3)] for text in texts]

    more = ["p", "q"]
    row = {"text": "a b c", "substitutes": {0: ["x", *more], 1: ["y", *more], 2: ["z", *more]}}
    (record,) = attack_given(model, [row], search="greedy", max_change=1).results
    assert asked[-3:] == ["x y c", "x y z", "x y z"]
    assert record.queries == 1 + 3 + 9 + 2

    # With gains the second word goes first, so a cap of two pairs it with the saliency's pick.
    fitness |= {"a y z": 0.9, "[UNK] b c": 0.3}
    (record,) = attack_given(model, [row], search="greedy", max_change=0.7).results
    assert record.adversarial == "a y z"


def test_a_probe_that_flips_is_no_finding():
    def model(texts):
        return [0.1 if "[UNK]" in text else 0.9 for text in texts]

    row = {"text": "a b", "substitutes": {0: ["x"]}}
    (record,) = attack_given(model, [row], search="greedy").results
    assert (record.outcome, record.queries) == ("robust", 3)
