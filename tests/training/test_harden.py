import csv
import json
import random

import pytest
from typer.testing import CliRunner

import wordflip
from wordflip import InputError
from wordflip.cli import app
from wordflip.engine.attacker import Attacker
from wordflip.engine.settings import Settings
from wordflip.runs.row import Row
from wordflip.training.adversary import Adversary
from wordflip.training.examples import Example, content_key, keys_of
from wordflip.training.progress import Progress
from wordflip.training.rounds import Round, Rounds, _merit
from wordflip.training.splits import split_rows
from wordflip.victims.card import Card
from wordflip.victims.loading import load_victim


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def hardened(bilstm, reviews, given, tmp_path_factory):
    original = contents(bilstm)
    out = tmp_path_factory.mktemp("models") / "hard"
    result = wordflip.harden(bilstm, reviews, out=out, epochs=4, learning_rate=0.01, **given)
    assert contents(bilstm) == original
    return result


def test_rounds_mend_the_weakness(hardened, reviews, given):
    assert hardened.before.attack.success_rate > 0.8
    assert hardened.after.attack.success_rate < 0.2
    assert hardened.after.clean_accuracy == 1
    assert hardened.warnings == []
    assert sum(each.kept for each in hardened.rounds) == 1
    assert wordflip.attack(hardened.folder, reviews[:50], **given).summary.success_rate < 0.2


def test_the_judged_rows_are_new_to_both_models(hardened, bilstm, reviews):
    before, after = (set(Card.read(folder).trained_on) for folder in (bilstm, hardened.folder))
    unseen = {content_key(row["text"]) for row in reviews} - after
    assert before <= after
    assert len(unseen) == hardened.evaluation_rows + hardened.validation_rows == 40


def test_the_folder_holds_no_text_of_the_data(hardened, reviews):
    stored = b"".join(contents(hardened.folder).values())
    assert not any(row["text"].encode() in stored for row in reviews)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("own_evaluation", [False, True])
def test_splits_share_no_text(seed, own_evaluation):
    rng = random.Random(seed)

    def draw(count):
        numbers = [rng.randrange(150) for _ in range(count)]
        return [
            Example(Row(0, rng.choice(["Text {}", "text  {}!"]).format(n)), n % 2) for n in numbers
        ]

    seen = keys_of(draw(rng.randrange(100)))
    splits = split_rows(draw(200), draw(30) if own_evaluation else None, seen, rng)
    training, validation, evaluation = map(keys_of, splits)
    assert evaluation.isdisjoint(training | validation | seen)
    assert validation.isdisjoint(training | seen)
    assert len(evaluation) == len(splits.evaluation)


def test_rows_that_the_model_trained_on_cannot_judge_it(bilstm, reviews, given, tmp_path):
    trained_on = Card.read(bilstm).trained_on
    seen = [row for row in reviews if content_key(row["text"]) in trained_on]
    for options in ({"data": seen}, {"data": reviews, "eval_data": seen}):
        with pytest.raises(InputError, match="--eval-data"):
            wordflip.harden(bilstm, out=tmp_path / "m", **options, **given)


def test_a_round_that_sells_clean_accuracy_is_not_kept():
    start, sound, blunt = (
        Round(findings=0, clean_accuracy=clean, accuracy_under_swaps=robust)
        for clean, robust in ((0.85, 0.4), (0.845, 0.6), (0.78, 0.7))
    )
    assert _merit(sound, start) > _merit(blunt, start)


def test_the_old_weights_stay_if_training_only_harms(bilstm, reviews, given, tmp_path, monkeypatch):
    def wreck(self, victim, title):
        for weight in victim.network.head.parameters():
            weight.data.mul_(-10)

    monkeypatch.setattr(Rounds, "_train", wreck)
    result = wordflip.harden(bilstm, reviews, out=tmp_path / "m", epochs=1, attack_rows=1, **given)
    assert "the old ones" in result.warnings[0]
    assert contents(result.folder)["model.safetensors"] == contents(bilstm)["model.safetensors"]


def test_the_papers_method_attacks_a_tenth_and_starts_afresh(bilstm, reviews, given, tmp_path):
    options = {"method": "paper", "epochs": 1, "seed": 1} | given
    result = wordflip.harden(bilstm, reviews, out=tmp_path / "m", **options)
    assert result.training_rows == 360
    assert 28 < result.findings <= 36
    weights = [
        load_victim(folder, Settings()).network.encoder.forwards.weight_hh_l0.flatten()
        for folder in (bilstm, result.folder)
    ]
    assert abs(weights[0] @ weights[1]) < 0.3 * weights[0].norm() * weights[1].norm()


def test_only_findings_that_raters_approved_are_used(bilstm, reviews, given, tmp_path):
    run = wordflip.attack(bilstm, reviews[:20], out=tmp_path / "run", **given)
    study = tmp_path / "study"
    CliRunner().invoke(app, ["study", "export", str(run.folder), "--out", str(study)])
    for sheet in study.glob("*/validity.csv"):
        rows = list(csv.DictReader(sheet.read_text("utf-8-sig").splitlines()))
        sheet.write_text("item,answer\n" + "".join(f"{row['item']},good\n" for row in rows))
    options = {"method": "paper", "examples": study, "epochs": 1} | given
    result = wordflip.harden(bilstm, reviews, out=tmp_path / "m", **options)
    assert 0 < result.findings == sum(found.label == "good" for found in run.findings)


def test_the_original_of_an_approved_edit_is_not_held_out(bilstm, reviews, given, tmp_path):
    new = [{**row, "text": row["text"] + " indeed"} for row in reviews[:10]]
    edits = [{**row, "edited": row["text"] + " so"} for row in new[:4]]
    options = {"eval_data": new, "epochs": 1} | given
    result = wordflip.harden(bilstm, reviews[:99], out=tmp_path / "m", examples=edits, **options)
    assert result.evaluation_rows == 6
    with pytest.raises(InputError, match="'edited'"):
        wordflip.harden(bilstm, reviews, out=tmp_path / "n", examples=new, **options)


@pytest.mark.parametrize("method", ["rounds", "paper"])
def test_a_live_transformer_is_copied_and_loads_plainly(
    method, bert, encoder, reviews, given, tmp_path
):
    from transformers import pipeline

    live = pipeline("text-classification", str(bert))
    live.model.name_or_path = ""
    text = ["the film was superb now"]
    answer = live(text)
    options = {"method": method, "learning_rate": 0.01} | given
    if method == "paper":
        with pytest.raises(InputError, match="--base"):
            wordflip.harden(live, reviews, out=tmp_path / "m", **options)
        options["base"] = encoder
    result = wordflip.harden(live, reviews, out=tmp_path / "m", **options)
    assert live(text) == answer
    assert "first trained on is not known" in result.warnings[0]
    assert result.after.attack.success_rate < result.before.attack.success_rate
    assert pipeline("text-classification", str(result.folder))(text)[0]["label"] == "good"


def test_quick_spaces_need_no_model_and_keep_to_the_rules(bilstm):
    settings = Settings.resolve({"fit_model": "never/loaded", "protect": "film"})
    adversary = Adversary(Attacker(load_victim(bilstm, settings), settings), Progress(False))
    space = adversary.quick_space(Row(0, "The film was not wonderful."))
    assert [slot.word for slot in space.slots] == ["wonderful"]
    assert "marvelous" in [each.word for each in space.slots[0].substitutes]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"model": lambda texts: [0.5] * len(texts)}, "wordflip augment"),
        ({"data": ["no", "labels"]}, "no labels"),
        ({"data": [("a film", "great"), ("a plot", "poor")]}, "--label-map"),
        ({"method": "other"}, "--method"),
        ({"base": "some/encoder"}, "--method paper"),
        ({"workers": 2}, "not of harden"),
        ({"protect": ["lovely", "superb", "warm", "dull", "awful", "cold"]}, "Nothing could be"),
    ],
)
def test_bad_input_leaves_nothing(options, complaint, bilstm, reviews, given, tmp_path):
    with pytest.raises(InputError, match=complaint):
        wordflip.harden(**{"model": bilstm, "data": reviews, **given} | options, out=tmp_path / "m")
    assert not any(tmp_path.iterdir())


def test_the_input_is_never_the_output(bilstm, reviews):
    with pytest.raises(InputError, match="never overwritten"):
        wordflip.harden(bilstm, reviews, out=bilstm)


def test_the_command_maps_labels_and_prints_before_and_after(bilstm, reviews, given, tmp_path):
    renamed = [{**row, "label": {"good": "yes", "bad": "no"}[row["label"]]} for row in reviews]
    (tmp_path / "data.json").write_text(json.dumps(renamed[:150]))
    options = given | {"model": bilstm, "data": tmp_path / "data.json", "out": tmp_path / "m"}
    options |= {"epochs": 1, "label-map": "yes=good,no=bad"}
    result = CliRunner().invoke(app, ["harden", *(f"--{k}={v}" for k, v in options.items())])
    assert result.exit_code == 0, result.exception
    assert result.stdout.splitlines()[1].split()[-2:] == ["100.0%", "100.0%"]
    assert "given substitutes; validity off" in result.stdout
