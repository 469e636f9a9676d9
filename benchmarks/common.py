"""What several benchmarks use."""

import time
from pathlib import Path

SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
NLI_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
EXAMPLES = Path(__file__).parents[1] / "examples" / "reviews.csv"
OUT = Path(__file__).parent / "out"


def seconds_of(action):
    started = time.perf_counter()
    result = action()
    return time.perf_counter() - started, result


def bare_rate(texts):
    """DistilBERT's texts a second in plain torch, sorted by length, 32 at a time."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(SENTIMENT_MODEL)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(SENTIMENT_MODEL)
    texts = sorted(texts, key=lambda text: len(tokenizer(text).input_ids))

    @torch.inference_mode()
    def score(some):
        for first in range(0, len(some), 32):
            model(**tokenizer(some[first : first + 32], padding=True, return_tensors="pt"))

    score(texts[:32])
    return len(texts) / seconds_of(lambda: score(texts))[0]
