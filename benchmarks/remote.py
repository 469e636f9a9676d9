"""What concurrency buys against a slow endpoint, and whether the rate limit holds.

    python benchmarks/remote.py SPACES.jsonl [--rows 20]

SPACES holds `text` and `substitutes` per row. A loopback server answers each request after 100 ms,
with a fixed pseudo-random weight per word as its model.
"""

import argparse
import math
import sys
import time
import zlib
from pathlib import Path

import wordflip

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from loopback import serve

LATENCY_SECONDS = 0.1


def classify(body):
    time.sleep(LATENCY_SECONDS)
    logit = sum(zlib.crc32(word.encode()) / 2**31 - 1 for word in body["inputs"].split())
    share = 1 / (1 + math.exp(-logit))
    return [{"label": "yes", "score": share}, {"label": "no", "score": 1 - share}]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("spaces")
    parser.add_argument("--rows", type=int, default=20)
    parser.add_argument("--budget", type=int, default=20)
    parser.add_argument("--rate-limit", type=float, default=50)
    arguments = parser.parse_args()
    common = {"substitutes": "given", "validity": "off", "label_column": "none"}
    common |= {"search": "pso", "limit": arguments.rows, "budget": arguments.budget}
    cases = {
        "one at a time": {"concurrency": 1},
        "default concurrency": {},
        f"rate limit {arguments.rate_limit:g}": {"rate_limit": arguments.rate_limit},
    }
    with serve(classify) as server:  # So that no case pays for the imports.
        wordflip.attack(server.url, arguments.spaces, **common | {"limit": 1, "budget": 2})

    print(f"{'':20} requests  seconds  speed-up  busiest second  same results")
    first = None
    for name, options in cases.items():
        with serve(classify) as server:
            started = time.perf_counter()
            results = wordflip.attack(server.url, arguments.spaces, **common, **options).results
            seconds = time.perf_counter() - started
        first = first or (seconds, results)
        print(
            f"{name:20} {len(server.requests):8} {seconds:8.1f} {first[0] / seconds:8.1f}x "
            f"{server.busiest_second():15}  {results == first[1]}"
        )


if __name__ == "__main__":
    main()
