"""A fitted scikit-learn pipeline that takes texts, live or saved."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordflip.errors import InputError, ModelAnswerError, import_extra
from wordflip.pretrained import first_line
from wordflip.victims.answers import AnsweringVictim
from wordflip.victims.base import Input, Probabilities
from wordflip.victims.fingerprints import digest, file_digest
from wordflip.victims.importing import make_importable
from wordflip.victims.settings import ModelSettings

SKOPS_SUFFIX = ".skops"
PICKLE_SUFFIXES = (".joblib", ".pkl", ".pickle")

# Beyond what skops trusts: parts of common text pipelines that only hold or compute numbers.
_TRUSTED_TYPES = {
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
}


def is_estimator(model: Any) -> bool:
    return hasattr(model, "get_params") and hasattr(model, "predict")


def load_estimator(path: Path, settings: ModelSettings) -> "ScikitVictim":
    """A skops file, which runs no code of its own, or a pickle, which may run any."""
    library = import_extra("skops.io" if path.suffix == SKOPS_SUFFIX else "joblib", "sklearn")
    try:
        if path.suffix != SKOPS_SUFFIX:
            make_importable(path.resolve().parent)  # A pickle names its functions by module.
            estimator = library.load(path)
        elif unknown := sorted(set(library.get_untrusted_types(file=path)) - _TRUSTED_TYPES):
            raise InputError(
                f"it needs types that are not known to be safe ({', '.join(unknown)}); if you "
                "trust them, load it in a Python file of your own and name that as file.py:name."
            )
        else:
            estimator = library.load(path, trusted=sorted(_TRUSTED_TYPES))
    except Exception as error:
        raise InputError(f"Cannot load the model {path}: {first_line(error)}") from error
    if not is_estimator(estimator):
        raise InputError(f"{path} holds a {type(estimator).__name__}, not a scikit-learn pipeline.")
    return ScikitVictim(estimator, settings, str(path), file_digest(path))


class ScikitVictim(AnsweringVictim):
    """Scores by `predict_proba`, else by `decision_function` as logits, else by `predict`."""

    batch_size = 2048

    def __init__(
        self, estimator: Any, settings: ModelSettings, name: str | None, identity: object
    ) -> None:
        self._estimator = estimator
        self._identity = identity
        self._steps = _steps(estimator)
        name = name or " + ".join(type(step).__name__ for step in self._steps)
        try:
            self._classes = [
                _class_name(label) for label in np.asarray(estimator.classes_).tolist()
            ]
        except AttributeError as error:
            raise InputError(f"The model {name} is not a fitted classifier.") from error
        if not hasattr(estimator, "feature_names_in_") and hasattr(
            self._steps[0], "n_features_in_"
        ):
            raise InputError(
                f"The model {name} takes numbers, not texts; give a pipeline that starts with "
                "its vectorizer."
            )
        labels = tuple(settings.names_for(self._classes))
        self._method = next(
            method
            for method in ("predict_proba", "decision_function", "predict")
            if hasattr(estimator, method)
        )
        scores = "logits" if self._method == "decision_function" else "auto"
        super().__init__(name, settings.model_copy(update={"labels": labels, "scores": scores}))

    def score(self, inputs: Sequence[Input]) -> Probabilities:
        if isinstance(inputs[0], tuple) and hasattr(self._steps[0], "build_analyzer"):
            raise ModelAnswerError(f"The model {self.name} takes single texts, not pairs.")
        answers = getattr(self._estimator, self._method)(self._as_features(inputs))
        if self._method == "predict":
            classes = map(_class_name, answers.tolist())
            answers = [self.labels[self._classes.index(name)] for name in classes]
        return self.read(answers, len(inputs))

    def fingerprint(self) -> str:
        return digest(self._identity)

    def knows(self, word: str) -> bool:
        vectorizer = self._steps[0]
        if getattr(vectorizer, "analyzer", None) != "word" or not hasattr(
            vectorizer, "vocabulary_"
        ):
            return super().knows(word)
        return vectorizer.build_preprocessor()(word) in vectorizer.vocabulary_

    def _as_features(self, inputs: Sequence[Input]) -> Any:
        """A pipeline that was fitted on a frame wants one again."""
        columns = list(getattr(self._estimator, "feature_names_in_", ()))
        if not columns:
            return list(inputs)
        if len(columns) != (2 if isinstance(inputs[0], tuple) else 1):
            raise ModelAnswerError(
                f"The model {self.name} needs the columns {', '.join(columns)}; wrap it in a "
                "function that takes a list of texts."
            )
        import pandas

        is_named_pair = set(columns) == {"premise", "hypothesis"}
        order = ["premise", "hypothesis"] if is_named_pair else columns
        return pandas.DataFrame(list(inputs), columns=order)[columns]


def _steps(estimator: Any) -> list[Any]:
    estimator = getattr(estimator, "best_estimator_", estimator)
    if hasattr(estimator, "steps"):
        return [inner for _, step in estimator.steps for inner in _steps(step)]
    return [estimator]


def _class_name(label: Any) -> str:
    is_whole = isinstance(label, float) and label.is_integer()
    return str(int(label) if is_whole else label)
