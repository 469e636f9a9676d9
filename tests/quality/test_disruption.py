from math import inf

from wordflip.quality.disruption import Disruption
from wordflip.quality.validity import FLUENCY_MODEL


def test_a_cut_off_sentence_and_unreadable_text_pass_the_limit():
    noise = "\u597d\u7535\u5f71" * 300
    same, cut, unreadable = Disruption(FLUENCY_MODEL, "cpu").measure(
        [
            ("we left early", "We left early."),
            ("We walked to the station.", "We walked to the"),
            (f"{noise} film", f"{noise} movie"),
        ]
    )
    assert same == 0
    assert 1 < cut < unreadable == inf
