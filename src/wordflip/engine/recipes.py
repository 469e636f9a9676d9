"""Named sets of settings. Any option that is given beside a recipe overrides it."""

from typing import Any

_MHA = {"search": "mha", "validity": "off", "max_change": 1.0, "budget": 6000}

RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    # Zang et al., ACL 2020.
    "sememe-pso": {"substitutes": "sememe", "search": "pso", "validity": "off"},
    # Alzantot et al., EMNLP 2018.
    "genetic": {"substitutes": "embedding", "search": "genetic", "validity": "off"},
    # Ren et al., ACL 2019.
    "pwws": {"substitutes": "synonym", "search": "greedy", "validity": "off"},
    # Zhang et al., ACL 2019.
    "b-mha": _MHA,
    "w-mha": _MHA | {"set": {"white_box": True}},
}

SNLI_TARGETS = {
    "entailment": "contradiction",
    "contradiction": "entailment",
    "neutral": "entailment|contradiction",
}
"""The goals of Alzantot et al. and Zang et al.: `|` is a random choice, fixed for each row."""
