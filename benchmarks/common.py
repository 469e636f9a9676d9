"""The models and files that several benchmarks use."""

from pathlib import Path

SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
NLI_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
EXAMPLES = Path(__file__).parents[1] / "examples" / "reviews.csv"
OUT = Path(__file__).parent / "out"
