from wordflip.quality.memo import Memo


def test_each_question_is_asked_once_until_it_is_forgotten():
    asked = []
    memo = Memo(lambda new: asked.append(new) or [word.upper() for word in new], size=2)
    assert memo(list("abca")) == list("ABCA")
    assert memo(list("b")) == ["B"]
    assert memo(list("ab")) == list("AB")
    assert memo([]) == []
    assert asked == [list("abc"), ["a"]]
