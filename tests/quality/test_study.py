import pytest

from wordflip.errors import InputError
from wordflip.quality.study import Finding, SystemScore, describe_scores, export_study, score_study
from wordflip.tables import read_table, write_csv


def findings(word, rows=range(8), premise=None):
    return [Finding(n, "Positive", f"good {n}", f"{word} {n}", premise) for n in rows]


SYSTEMS = {"gentle": findings("fine"), "rough": findings("bad", range(2, 10))}


def read(folder, task, rater=1):
    return read_table(folder / f"rater-{rater}" / f"{task}.csv", ["item"])


def fill(folder, task, rater, answers):
    rows = [row | {"answer": answers[row["text"].split()[0]]} for row in read(folder, task, rater)]
    write_csv(folder / f"rater-{rater}" / f"{task}.csv", reversed(rows))


def export(folder, **options):
    export_study(SYSTEMS, folder, labels=["negative"], **options)
    return folder


def test_sheets_are_blind_and_hold_the_texts_that_all_systems_flipped(tmp_path):
    assert export_study(SYSTEMS, tmp_path) == 6
    rows = read(tmp_path, "validity")
    assert list(rows[0]) == ["item", "text", "answer"]
    assert sorted(row["text"] for row in rows) == [
        f"{word} {n}" for word in ("bad", "fine", "good") for n in range(2, 8)
    ]
    for file in tmp_path.glob("rater-*/*"):
        assert not any(name in file.read_text() for name in (*SYSTEMS, "original"))
    groups = [row["group"] for row in read(tmp_path, "fluency")]
    assert groups == [group for group in groups[::3] for _ in range(3)]


def test_order_follows_the_seed_and_the_rater(tmp_path):
    a, b, c = (
        export(tmp_path / name, seed=seed) for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert read(a, "validity") == read(b, "validity") != read(c, "validity")
    assert read(a, "validity") != read(a, "validity", rater=2)


def test_premises_are_shown_and_formulas_stay_text(tmp_path):
    export_study({"one": findings("=1+1", [0], premise="@home")}, tmp_path)
    cells = {(row["premise"], row["text"]) for row in read(tmp_path, "validity")}
    assert cells == {("'@home", "good 0"), ("'@home", "'=1+1 0")}


def test_scores_are_majorities_and_means(tmp_path):
    export(tmp_path)
    for rater, fine in enumerate(("positive", " POSITIVE", "negative"), start=1):
        fill(tmp_path, "validity", rater, {"good": "positive", "fine": fine, "bad": "negative"})
    fill(tmp_path, "fluency", 1, {"good": 1, "fine": 2, "bad": 3})
    fill(tmp_path, "fluency", 2, {"good": 1, "fine": 1, "bad": ""})
    scores = score_study(tmp_path, one_sided=True)
    assert list(scores) == ["validity", "fluency"]
    assert [score.mean for score in scores["validity"].systems.values()] == [1, 1, 0]
    assert scores["fluency"].systems["gentle"] == SystemScore(1.5, 6)
    assert scores["fluency"].unanswered == 24
    assert scores["fluency"].comparisons[0].p_value < 0.01
    assert "rough: 0.000 (n = 6)" in describe_scores(scores)


def test_a_text_that_two_systems_wrote_is_rated_once_for_both(tmp_path):
    export_study({"one": findings("fine"), "two": findings("fine")}, tmp_path, size=3, raters=1)
    assert len(read(tmp_path, "naturality")) == 6
    fill(tmp_path, "naturality", 1, {"good": 3, "fine": 2})
    systems = score_study(tmp_path)["naturality"].systems
    assert systems["one"] == systems["two"] == SystemScore(2, 3)


def test_filled_sheets_are_never_overwritten(tmp_path):
    fill(export(tmp_path), "naturality", 1, {"good": 3, "fine": 2, "bad": 1})
    before = read(tmp_path, "naturality")
    with pytest.raises(InputError, match="not empty"):
        export(tmp_path)
    assert read(tmp_path, "naturality") == before


def test_bad_input_names_its_cause(tmp_path):
    with pytest.raises(InputError, match="nothing to rate"):
        export_study({"one": findings("fine", [0]), "two": findings("fine", [1])}, tmp_path)
    with pytest.raises(InputError, match=r"key\.json"):
        score_study(tmp_path)
    with pytest.raises(InputError, match="No sheet"):
        score_study(export(tmp_path))
    fill(tmp_path, "naturality", 2, {"good": 3, "fine": 2, "bad": 4})
    with pytest.raises(InputError, match=r"rater-2.*'4', which is none of 1, 2, 3"):
        score_study(tmp_path)
    write_csv(tmp_path / "rater-1" / "validity.csv", read(tmp_path, "validity")[:1] * 2)
    with pytest.raises(InputError, match="repeated"):
        score_study(tmp_path)


def test_an_edited_premise_is_shown_before_its_hypothesis(tmp_path):
    export_study(
        {"one": [Finding(0, "neutral", "A kid runs.", "A child runs.", None, "It rains.")]},
        tmp_path,
    )
    assert list(read(tmp_path, "validity")[0]) == ["item", "text", "hypothesis", "answer"]
