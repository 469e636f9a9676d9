"""Options, in groups that several commands share. Their defaults live in the Python API."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any, NamedTuple, TypeVar

import typer

Command = TypeVar("Command", bound=Callable[..., None])


class Option(NamedTuple):
    kind: Any
    metavar: str | None
    help: str


class Group(NamedTuple):
    title: str
    options: Mapping[str, Option]

    def without(self, *names: str) -> "Group":
        return Group(self.title, {k: v for k, v in self.options.items() if k not in names})


def with_options(*groups: Group) -> Callable[[Command], Command]:
    """Add the groups to a command that takes `**options`. One that is not given is None."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        shared = [
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=None,
                annotation=Annotated[
                    option.kind | None,
                    typer.Option(
                        metavar=option.metavar, help=option.help, rich_help_panel=group.title
                    ),
                ],
            )
            for group in groups
            for name, option in group.options.items()
        ]
        command.__signature__ = signature.replace(parameters=own + shared)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in own + shared}
        return command

    return decorate


DATA = Group(
    "Data",
    {
        "data": Option(str, "FILE", "CSV, TSV, JSON, JSON Lines, Parquet, xlsx, lines, hf://NAME."),
        "text": Option(str, "TEXT", "One text, in place of --data."),
        "limit": Option(int, "N", "The first N rows."),
        "text_column": Option(str, "NAME", "The column of texts."),
        "label_column": Option(str, "NAME", "The column of labels; 'none' to ignore them."),
        "premise_column": Option(str, "NAME", "The first field of a pair."),
        "hypothesis_column": Option(str, "NAME", "The second field of a pair."),
        "edit": Option(str, "FIELD", "Of a pair: hypothesis (default) or premise."),
        "encoding": Option(str, "NAME", "Of a file that is not Unicode, such as cp1252."),
        "sheet": Option(str, "NAME", "The sheet of a workbook."),
        "split": Option(str, "NAME", "The split of a Hugging Face data set."),
    },
)

SELECTION = Group(
    "Data",
    {
        "sample": Option(int, "N", "N random, correctly classified rows."),
        "min_words": Option(int, "N", "Leave out shorter texts."),
        "max_words": Option(int, "N", "Leave out longer texts."),
        "label_map": Option(str, "A=B,...", "From the data's labels to the model's."),
    },
)

SPACE = Group(
    "Allowed edits",
    {
        "substitutes": Option(
            str, "SOURCE", "mixed (default), sememe, synonym, embedding or given."
        ),
        "lexicon": Option(str, "NAME", "builtin (default), hownet or a path."),
        "protect": Option(list[str], "WORD", "Never edit this word. Repeatable."),
        "vocabulary": Option(str, "FILE", "Substitutes must be in this list, or in 'model'."),
        "vectors": Option(str, "NAME", "For embedding: counter-fitted, glove or a path."),
        "neighbours": Option(str, "NAME", "For embedding: strict (default) or relaxed."),
        "fit_model": Option(str, "MODEL", "The masked language model that judges word fit."),
    },
)

VALIDITY = Group(
    "Allowed edits",
    {"validity": Option(str, "LEVEL", "standard (default), strict or off.")},
)

JUDGES = Group(
    "Allowed edits",
    {
        "meaning_model": Option(str, "MODEL", "The entailment model that judges meaning."),
        "fluency_model": Option(str, "MODEL", "The language model that judges fluency."),
    },
)

SEARCH = Group(
    "Search",
    {
        "recipe": Option(str, "NAME", "default, sememe-pso, genetic, pwws, b-mha or w-mha."),
        "search": Option(
            str, "NAME", "bayes (default), pso, genetic, greedy, beam, exhaustive or mha."
        ),
        "set": Option(list[str], "KEY=VALUE", "A setting of the search. Repeatable."),
        "budget": Option(int, "N", "The most queries for one row."),
        "max_change": Option(float, "RATE", "The share of words that may change. Default 0.25."),
        "cap_afterwards": Option(bool, None, "Search uncapped; a flip over the cap then fails."),
        "target": Option(str, "LABEL", "Flip to this class, not to just any other."),
        "target_map": Option(str, "A=B,...", "A target for each class, or 'snli'."),
        "max_checks": Option(int, "N", "The most validity checks for one row. Default 12."),
        "language_model": Option(str, "MODEL", "For mha, genetic: causal, or from train-lm."),
        "masked_model": Option(str, "MODEL", "For mha: judges the right-hand context."),
        "seed": Option(int, "N", "Default 0."),
    },
)

MODEL = Group(
    "Your own model",
    {
        "labels": Option(str, "A,B,...", "Class names for bare numbers; an LLM's choices."),
        "scores": Option(str, "KIND", "'logits' if the model's numbers are logits."),
        "api": Option(str, "FORMAT", "Of a URL: huggingface (default), simple or openai."),
        "llm_model": Option(str, "NAME", "The model at an OpenAI-compatible URL."),
        "prompt": Option(str, "TEXT", "An LLM's prompt, with {text} and {labels}."),
        "max_tokens": Option(int, "N", "The longest reply asked of an LLM. Default 32."),
        "api_key_env": Option(str, "NAME", "The environment variable that holds the key."),
        "concurrency": Option(int, "N", "The most requests in flight. Default 32."),
        "rate_limit": Option(float, "N", "The most requests a second."),
        "timeout": Option(float, "SECONDS", "For one answer. Default 60."),
        "retries": Option(int, "N", "For one request. Default 4."),
    },
)

MEASURES = Group(
    "Measures of the findings",
    {
        "measure": Option(list[str], "NAME", "perplexity or validity. Repeatable."),
        "perplexity_model": Option(str, "MODEL", "Default openai-community/gpt2."),
        "grammar": Option(str, "CHECKER", "harper, or a LanguageTool server's URL."),
    },
)

DEVICE = Group(
    "Machine", {"device": Option(str, "D", "cpu, cuda, cuda:1, mps. Default: the best present.")}
)

SCALE = Group(
    "Machine",
    {
        "workers": Option(int, "N", "Processes, on Ray."),
        "ray_address": Option(str, "ADDRESS", "An existing Ray cluster."),
        "batch_size": Option(int, "N", "The most texts in one call of the model."),
        "steer": Option(bool, None, "Guide the search by an int8 or half-precision copy."),
        "max_queries": Option(int, "N", "Stop after sending the model this many texts."),
    },
)
