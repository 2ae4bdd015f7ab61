"""``python -m benchmarks [NAME ...]`` times the product beside its peers: one table for each part."""

import argparse
import subprocess
import sys

#: The Hub's benchmark needs root and makes accounts, so it runs only when it is named.
PARTS = [
    "fits",
    "estimators",
    "analysis",
    "widgets",
    "self_checks",
    "large_checks",
    "lessons",
    "colab",
    "build",
    "quiz",
    "grading",
    "office",
    "marking",
    "moodle",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(PARTS)} and hub")
for name in parser.parse_args().names or PARTS:
    print(f"\n## {name}\n", flush=True)
    # A process each, so that no part inherits another's imports or memory.
    if code := subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]):
        sys.exit(code)
