"""Loading and batching of Hugging Face models, shared by victims, judges and language models."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from wordflip.errors import InputError


def pick_device(device: str | None) -> str:
    """The named device if torch can use it; by default CUDA or MPS when present, else the CPU."""
    import torch

    if device in (None, "auto"):
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        return accelerator.type if accelerator else "cpu"
    try:
        torch.empty(1, device=device)
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"Device '{device}' cannot be used here: {first_line(error)}") from error
    return str(device)


def first_line(error: BaseException) -> str:
    return (str(error).strip().splitlines() or [type(error).__name__])[0]


def load_pretrained(auto_class: str, name: str, device: str | None = None) -> tuple[Any, Any]:
    """(tokenizer, model) for a Hub id or folder, in fp32 and eval mode. Never runs remote code.

    A cached model is used without asking the Hub, so that runs start fast and work offline.
    """
    import torch
    import transformers

    from wordflip.onednn import use_onednn

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(local_files_only: bool) -> tuple[Any, Any, Any]:
        options = {"local_files_only": local_files_only, "trust_remote_code": False}
        model, loading = getattr(transformers, auto_class).from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **options
        )
        return transformers.AutoTokenizer.from_pretrained(name, **options), model, loading

    try:
        try:
            tokenizer, model, loading = load(local_files_only=True)
        except OSError:
            if Path(name).exists():
                raise
            transformers.logging.enable_progress_bar()
            tokenizer, model, loading = load(local_files_only=False)
    except Exception as error:
        raise InputError(f"Cannot load the model '{name}': {first_line(error)}") from error
    if missing := sorted(key for key in loading["missing_keys"] if "pooler" not in key):
        raise InputError(
            f"'{name}' is not trained for this job ({auto_class}): it has no weights for "
            f"{', '.join(missing[:3])}."
        )
    use_onednn(model)
    return tokenizer, model.to(pick_device(device)).eval().requires_grad_(False)


def length_batches(
    lengths: Sequence[int], max_tokens: int = 1024, max_padding: int = 48
) -> Iterator[list[int]]:
    """Indices in batches of like length: at most `max_tokens` each, and little of it padding.

    A further call costs about as much as 48 tokens, so more padding than that is waste.
    """
    batch: list[int] = []
    used = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padded = (len(batch) + 1) * lengths[index]
        if batch and (padded > max_tokens or padded - used - lengths[index] > max_padding):
            yield batch
            batch, used = [], 0
        batch.append(index)
        used += lengths[index]
    if batch:
        yield batch


# In these classifiers the head reads the first token alone, and tokens no longer mix from this
# module of the last layer on.
_AFTER_LAST_ATTENTION = {
    **dict.fromkeys(
        ["bert", "roberta", "xlm-roberta", "camembert", "electra", "deberta-v2"],
        "encoder.layer.{}.attention.output",
    ),
    "distilbert": "transformer.layer.{}.sa_layer_norm",
}


@contextmanager
def first_token_only(model: Any) -> Iterator[None]:
    """Skip what a stock BERT-like classifier's head never reads. The logits stay the same."""
    kind = type(model)
    stock = kind.__module__.startswith("transformers.") and kind.__name__.endswith(
        "ForSequenceClassification"
    )
    path = _AFTER_LAST_ATTENTION.get(model.config.model_type) if stock else None
    if path is None or getattr(model.config, "chunk_size_feed_forward", False):
        yield
        return
    module = model.base_model.get_submodule(path.format(model.config.num_hidden_layers - 1))
    with module.register_forward_pre_hook(lambda _, states: tuple(s[:, :1] for s in states)):
        yield
