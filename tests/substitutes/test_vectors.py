import numpy as np

from wordflip.substitutes.vectors import word_vectors


def test_known_words_have_unit_vectors_and_unknown_ones_zeros():
    vectors = word_vectors(["film", "xqzzy", "", "电影"])
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 0, 0, 0], atol=1e-6)
    assert word_vectors([]).shape == (0, vectors.shape[1])


def test_case_and_inflection_lead_to_the_lemma():
    forms = word_vectors(["MOVIES", "children", "bought", "happiest"])
    np.testing.assert_array_equal(forms, word_vectors(["movie", "child", "buy", "happy"]))


def test_synonyms_are_nearer_than_unrelated_words():
    movie, film, carrot = word_vectors(["movie", "film", "carrot"])
    assert movie @ film > 0.7 > 0.3 > movie @ carrot
