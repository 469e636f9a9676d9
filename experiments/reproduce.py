"""Reproduce the tables and figures of both papers. The defaults are the papers' sizes.

    python experiments/reproduce.py DATA_FOLDER WORK_FOLDER [--only sememe-pso-table-3 ...]

DATA_FOLDER holds {imdb,sst2,snli}_{train,test} in any format that wordflip reads, with labels by
name. Models, runs and tables are kept in WORK_FOLDER, and the same command continues from them.
"""

import argparse
import sys
from pathlib import Path

import mha
import sememe_pso
from lab import Lab

import wordflip

PARTS = {
    f"{paper.__name__}_{part.__name__}".replace("_", "-"): part
    for paper in (sememe_pso, mha)
    for part in paper.PARTS
}


def parse_options():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    option = parser.add_argument
    option("data", type=Path)
    option("work", type=Path)
    option("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART")
    option("--tasks", nargs="+", choices=sememe_pso.TASKS, default=sememe_pso.TASKS)
    kinds = {"nargs": "+", "choices": sememe_pso.VICTIMS}
    option("--victims", default=sememe_pso.VICTIMS, help="in SememePSO's tables", **kinds)
    option("--headline-only", default=[], help="three attacks, not nine, on these", **kinds)
    option("--mutation", choices=sememe_pso.MUTATIONS, default="gain", help="of PSO")

    option = parser.add_argument_group("resources").add_argument
    option("--lexicon", default="hownet", help="sememes: hownet, builtin or a path")
    option("--vectors", default="glove", help="for the recurrent victims: glove or a path")
    option("--neighbours", default="counter-fitted", help="for embedding substitutes, or a path")
    option("--guard", default="sentiwordnet", help="for MHA: sentiwordnet, builtin or a path")
    option("--grammar", default="harper", help="or a LanguageTool server's URL, as in the paper")
    option("--encoder", help="fine-tune this, such as google-bert/bert-base-uncased, per data set")

    option = parser.add_argument_group("sizes").add_argument
    option("--rows", type=int, default=1000, help="attacked rows in a cell, for BiLSTM")
    option("--transformer-rows", type=int, default=1000)
    option("--mha-rows", type=int, default=1000)
    option("--accuracy-rows", type=int, help="for transformers and MHA's Table 3; by default all")
    option("--budget", type=int, help="queries for a row; by default no limit")
    option("--transformer-budget", type=int)
    option("--mha-budget", type=int, default=6000)
    option(
        "--review-words", type=int, default=100, help="IMDB's, for transformers and MHA's Table 3"
    )
    option("--lm-reviews", type=int, help="MHA on IMDB: a small LSTM of these, not DistilGPT-2")
    option("--steer", action="store_true", help="search on a transformer's cheap copy")
    option("--epochs", type=int, help="the most, for recurrent victims")
    option("--examples", type=int, help="to train on in Table 9; by default the paper's 692")
    option("--mha-examples", type=int, default=250, help="to train on in MHA's Tables 3 and 4")
    option("--attempts", type=int, default=2, help="rows attacked for each example to train on")
    option("--imdb-size", type=int, help="training rows for MHA's IMDB victim; by default all")
    option("--snli-sizes", type=int, nargs="+", default=[10_000, 30_000, 100_000])
    return parser.parse_args()


def main():
    lab = Lab(parse_options())
    for name in lab.options.only:
        section = f"## {name}\n\n{PARTS[name].__doc__}\n\n{PARTS[name](lab)}"
        (lab.work / f"{name}.md").write_text(section, encoding="utf-8")
        print(section, flush=True)


if __name__ == "__main__":
    try:
        main()
    except wordflip.InputError as error:
        sys.exit(f"Error: {error}")
