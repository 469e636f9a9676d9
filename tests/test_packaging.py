"""A wheel, and an install from a git URL, run the main job outside the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODEL = "def predict(texts):\n    return [0.9 if 'great' in text else 0.1 for text in texts]\n"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_attacks_with_its_own_lexicon(route, tmp_path):
    if route == "git" and not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    source = ROOT if route == "wheel" else f"git+{ROOT.as_uri()}"
    target = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", target]
    subprocess.run([*pip, source], check=True, capture_output=True)
    (tmp_path / "model.py").write_text(
        f"import wordflip\nassert wordflip.__file__.startswith({str(target)!r})\n{MODEL}"
    )
    command = [target / "bin" / "wordflip", "attack", "--model", "model.py:predict", "--out", "run"]
    subprocess.run(
        [*command, "--text", "It was a great film.", "--recipe", "sememe-pso"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(target)},
        check=True,
    )
    assert json.loads((tmp_path / "run" / "summary.json").read_text())["flipped"] == 1
    assert (tmp_path / "run" / "report.html").stat().st_size
    shipped = {path.relative_to(target) for path in target.glob("wordflip/**/data/*")}
    assert shipped == {path.relative_to(ROOT / "src") for path in ROOT.glob("src/**/data/*")}
    assert (target / "wordflip" / "py.typed").exists()
