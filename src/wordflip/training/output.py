"""A model's folder appears whole or not at all, and never in another's place."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from wordflip.errors import InputError
from wordflip.resources import replacing
from wordflip.runs.records import Document
from wordflip.training.examples import Example, keys_of
from wordflip.training.learners import Learner


def free_folder(out: str | Path) -> Path:
    """Refuses, before any work, a folder that is taken or cannot be written."""
    folder = Path(out).expanduser().resolve()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{out} already exists and is never overwritten; choose another --out.")
    nearest = next(parent for parent in folder.parents if parent.exists())
    try:
        TemporaryDirectory(dir=nearest).cleanup()
    except OSError as error:
        raise InputError(
            f"Cannot write to {out} ({error.strerror}); choose another --out."
        ) from None
    return folder


def save_model(
    learner: Learner, trained_on: Iterable[Example], folder: Path, name: str, account: Document
) -> None:
    """`account`, which goes into the file `name`, tells how the model was made."""
    learner.card.trained_on = sorted({*learner.card.trained_on, *keys_of(trained_on)})
    # A rename takes the place of an empty folder, but fails if it has been filled meanwhile.
    with replacing(folder) as draft:
        draft.mkdir()
        learner.save(draft)
        (draft / name).write_text(account.model_dump_json(indent=2), encoding="utf-8")
        learner.card.write(draft)
