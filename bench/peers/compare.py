"""Times every feature of the CPU backend beside its peers, checks the outputs, and writes a report.

It runs once in full, and then briefly on one thread and, if the CPU has AVX-512, on AVX2.
"""

import argparse
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from arena import Arena
from race import Results
from report import write_report

SECTIONS = {
    "Kernel operations": "race_operations",
    "The paper's methods": "race_fits",
    "Fitted models": "race_models",
    "Streams": "race_streams",
    "Sparse coding": "race_sparse",
    "Tables": "race_tables",
    "The default fit": "race_default_fit",
}
FULL_RUN = "all-threads"


def environments(build: Path) -> dict[str, dict[str, str]]:
    """Each holds for our side and for the peers."""
    runs = {FULL_RUN: {}, "one-thread": {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}}
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        runs["avx2"] = {
            "LD_PRELOAD": str(build / "lib" / "libgreedy_avx2_only.so"),
            "OPENBLAS_CORETYPE": "Haswell",
            "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
            "ATEN_CPU_CAPABILITY": "avx2",
            "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        }
    return runs


def run_sections(build: Path, data: Path | None, results: Results, brief: bool) -> None:
    threads = int(os.environ.get("OMP_NUM_THREADS", len(os.sched_getaffinity(0))))
    with tempfile.TemporaryDirectory() as scratch:
        arena = Arena(build, data, Path(scratch), results, threads, brief)
        for results.section, module in SECTIONS.items():
            importlib.import_module(module).race_all(arena)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("data", type=Path, nargs="?", help="a folder with NAME.csv.gz and NAME.mask.csv.gz")
    parser.add_argument("--only", default="", help='a regular expression for "section: row"')
    parser.add_argument("--run", help=f"just one run, such as {FULL_RUN}, in the present environment")
    arguments = parser.parse_args()
    out = arguments.build / "comparison"
    out.mkdir(exist_ok=True)
    if arguments.run:
        results = Results(out / f"{arguments.run}.json", arguments.only)
        return run_sections(arguments.build, arguments.data, results, brief=arguments.run != FULL_RUN)

    runs = environments(arguments.build)
    for run, variables in runs.items():
        subprocess.run([sys.executable, *sys.argv, "--run", run], env=os.environ | variables, check=True)
    write_report(out, list(runs))


if __name__ == "__main__":
    main()
