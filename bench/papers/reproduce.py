"""Reruns the experiments of both papers, and draws their figures into BUILD/papers."""

import argparse
from pathlib import Path

import greedy_paper
import online_paper
from library import Library
from race import Results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "data", type=Path, nargs="?", help="a folder of UCI sets, instead of a generated stream"
    )
    arguments = parser.parse_args()
    out = arguments.build / "papers"
    out.mkdir(exist_ok=True)
    library, results = Library(arguments.build), Results(out / "results.json")

    greedy_paper.tables(library, results)
    greedy_paper.draw_fits(library, out / "fits.png")
    greedy_paper.draw_sweep(library, results, out / "sweep.png")
    greedy_paper.draw_rates(library, results, out / "rates.png")
    online_paper.draw_streams(library, results, arguments.data, out / "streams.png")
    print(f"The figures are in {out}.")


if __name__ == "__main__":
    main()
