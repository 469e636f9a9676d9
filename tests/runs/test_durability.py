"""Whatever happens to a run, continuing it gives what an unbroken run gives."""

import json
import os
import signal

import pytest
from commands import Project, finish
from toys import Linear, attack_given, many_problems

import wordflip
from wordflip import InputError


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("unbroken"))
    assert project.run() == (0, "")
    assert {each["outcome"] for each in project.records()} == {"flipped", "robust", "already_wrong"}
    return project.results()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def summary(project):
    return json.loads(project.files()["summary.json"])


def test_ctrl_c_keeps_the_rows_and_says_how_to_continue(project, unbroken):
    process = project.start(hangs_on="trap r20")
    project.wait_until_hanging(process)
    os.killpg(process.pid, signal.SIGINT)
    code, errors = finish(process)
    assert code == 130
    assert "kept in run; the same command continues" in errors
    assert 15 <= summary(project)["rows"] == len(project.records()) < 40
    assert b"rows are done" in project.files()["report.html"]
    # Were a finished row attacked again, it would now be an error.
    assert project.run(fails_on="trap r3") == (0, "")
    assert project.results() == unbroken


def test_a_second_run_is_refused_and_kill_9_loses_nothing(project, unbroken):
    assert project.run("--limit", 5)[0] == 0
    process = project.start(hangs_on="trap r20")
    project.wait_until_hanging(process)
    before = project.files()
    code, errors = project.run()
    assert (code, project.files()) == (2, before)
    assert "Another run is writing to run" in errors

    process.kill()
    assert finish(process)[0] == -signal.SIGKILL
    assert set(project.files()) == {"run.json", "results.jsonl"}  # No figures of the five rows.
    assert 15 <= wordflip.Run.open(project.folder / "run").summary.rows < 40
    assert project.run() == (0, "")
    assert project.results() == unbroken


def test_a_full_disk_is_named_and_does_no_harm(project, unbroken):
    code, errors = project.run(disk_bytes="9000")
    assert code == 2
    assert "Cannot write to run" in errors and "same command continues" in errors
    assert 8000 < len(project.files()["results.jsonl"]) <= 9000
    assert not list((project.folder / "run").glob("*.partial"))
    assert project.run() == (0, "")
    assert project.results() == unbroken


def test_a_half_written_last_line_is_redone_and_a_damaged_one_is_named(project, unbroken):
    project.run()
    path = project.folder / "run" / "results.jsonl"
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[:30]) + b"\n" + lines[30][:50])
    assert project.run() == (0, "")
    assert project.results() == unbroken

    path.write_bytes(b"".join([*lines[:2], lines[2][:50] + b"\n", *lines[3:]]))
    before = project.files()
    code, errors = project.run()
    assert (code, project.files()) == (2, before)
    assert "Line 3 of" in errors


def test_the_limit_may_rise_and_little_else_may_change(project, unbroken):
    project.run("--limit", 10)
    before = project.files()
    for options, cause in [(("--seed", 1), "seed was 0"), (("--limit", 5), "may only rise")]:
        code, errors = project.run(*options)
        assert (code, project.files()) == (2, before)
        assert cause in errors
    assert project.run("--batch-size", 64) == (0, "")
    assert project.results() == unbroken

    project.take_calls()
    assert project.run() == (0, "")
    assert project.results() == unbroken
    # Only to see that the model is still the same.
    assert sum(texts for _, texts in project.take_calls()) == 6


@pytest.mark.parametrize("changed", ["model.py", "data.jsonl"])
def test_another_model_or_data_is_refused(project, changed):
    project.run("--limit", 3)
    before, path = project.files(), project.folder / changed
    path.write_text(path.read_text().replace("r1", "r01").replace("500", "400"))
    code, errors = project.run("--limit", 3)
    assert (code, project.files()) == (2, before)
    assert f"the {path.stem} is not the same" in errors


def test_error_rows_are_tried_again(project, unbroken):
    code, errors = project.run(fails_on="trap r3")
    assert code == 0 and "row 3: RuntimeError: no answer" in errors
    assert summary(project)["outcomes"]["error"] == 1
    assert project.run() == (0, "")
    assert project.results() == unbroken


def test_a_sample_is_continued(project):
    project.run("--sample", 25, out="whole")
    sampled = [record["row"] for record in project.records("whole")]
    process = project.start("--sample", 25, hangs_on=f"trap r{sampled[15]}")
    project.wait_until_hanging(process)
    process.kill()
    finish(process)
    assert 0 < len(project.records()) < 25
    assert project.run("--sample", 25) == (0, "")
    assert project.results() == project.results("whole")


def test_a_row_that_failed_in_the_draw_does_not_stay_in_the_sample(tmp_path):
    rows, model = many_problems(12)
    model.weights |= {f"r{number}": -9.0 for number in range(6)}
    broken = {"now": True}

    def predict(texts):
        if broken["now"] and any(model.logit(text) < -5 for text in texts):
            raise RuntimeError("no answer")
        return model(texts)

    assert "error" in attack_given(predict, rows, sample=5, out=tmp_path).summary.outcomes
    broken["now"] = False
    continued = attack_given(predict, rows, sample=5, out=tmp_path)
    whole = attack_given(predict, rows, sample=5)
    assert (continued.results, continued.summary) == (whole.results, whole.summary)


def test_a_constant_model_is_noticed_on_the_last_rows_too(tmp_path):
    rows, _ = many_problems(8, slots=1)
    rows[0]["label"] = "bad"
    attack_given(Linear({}, 2.0), rows, limit=7, out=tmp_path)
    continued = attack_given(Linear({}, 2.0), rows, out=tmp_path)
    assert continued.results == attack_given(Linear({}, 2.0), rows).results
    assert "robust" not in continued.summary.outcomes


@pytest.mark.parametrize("name", ["results.jsonl", "summary.json", "report.html", "run.json"])
def test_files_of_others_are_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    rows, model = many_problems(2)
    with pytest.raises(InputError):
        attack_given(model, rows, out=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.glob("[!.]*")} == {name: "mine"}


@pytest.mark.parametrize("limit", [2, 4])
def test_new_weights_behind_the_same_function_are_refused(tmp_path, limit):
    rows, model = many_problems(4)
    attack_given(model, rows, out=tmp_path, limit=2)
    stored = (tmp_path / "results.jsonl").read_bytes()
    model.weights["w0"] = model.weights["r0"] = 1.5
    with pytest.raises(wordflip.InputError, match="it now answers row"):
        attack_given(model, rows, out=tmp_path, limit=limit)
    assert (tmp_path / "results.jsonl").read_bytes() == stored
