"""The reader of Swords' ratings, for the fitting scripts."""

import argparse
import csv
from pathlib import Path

import pandas as pd


def ratings_from_arguments(description):
    """The rated single words of the file that the command line names, with their `share` of yes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("swords", type=Path)
    ratings = pd.read_csv(
        parser.parse_args().swords, sep="\t", quoting=csv.QUOTE_NONE, keep_default_na=False
    )
    rated = ratings[ratings.substitute_lemma.str.isalpha() & (ratings.raters > 0)]
    return rated.assign(share=rated.yes / rated.raters)
