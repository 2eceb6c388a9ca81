"""Each fenced block of the README and the docs runs, unless it builds or installs the project."""

import os
import re
import shlex
import subprocess
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

SOURCE = Path(__file__).parents[2]
BUILD = Path(os.environ["GREEDY_BUILD"]).resolve()
NOT_RUN = {"make", "cmake", "ctest", "pip", "tests/fuzz/run", "build/release/bin/greedy_bench"}

X, X_NEW = np.random.default_rng(0).uniform((-1, 10), (1, 15), (2, 200, 2))
Y, Y_NEW = (np.sin(2 * x[:, 0]) + x[:, 1] / 10 for x in (X, X_NEW))
THRESHOLD = 1.25  # Between the two classes.

PROGRAM = """
#include <algorithm>
#include <cassert>
#include <cmath>
#include <greedy/greedy.hpp>

bool near(double a, double b) { return std::abs(a - b) < 0.01; }
constexpr greedy::Index rows = 200, count = 1, features = 2, columns = 2;
std::vector<double> table, y, other_y, point{0.3, 0.5}, derivative(2), atoms(32 * 32), target(32);
const double truth = std::sin(0.6) + 0.5, slope = 2 * std::cos(0.6);  // At `point`.
greedy::View x, dictionary;
bool needs_gpu = false;

int main(int, char** argv) try {
  const std::string place = argv[1];
  greedy::Context context;
  for (int i = 0; i < rows; ++i) {
    table.insert(table.end(), {std::sin(i), std::cos(1.7 * i)});
    y.push_back(std::sin(2 * std::sin(i)) + std::cos(1.7 * i));
    other_y.push_back(-y.back());
  }
  for (int i = 0; i < 32; ++i) atoms[33 * i] = 2;
  target[7] = 3;
  x = greedy::row_major(table.data(), rows, features);
  dictionary = greedy::row_major(atoms.data(), 32, 32);
  CASES
  return 1;
} catch (const greedy::DeviceError&) {
  assert(needs_gpu && !greedy::devices().front().available);
  return 0;
}
"""

# Text that tells a C++ block from the others: what it assumes besides PROGRAM, and what holds after it.
CPP = {
    "greedy::save(model": (
        "auto &x = table, &queries = point;",
        """assert(near(value, truth) && near(predictions.at(0), truth));
        assert(greedy::load("model.safetensors").parameters() == model.parameters());""",
    ),
    "greedy::column_major(": (
        "double *data = table.data(), *cuda_pointer = nullptr; int row_stride = 2, column_stride = 1;",
        """assert(dense == x && strided == x && column.rows == rows && column.columns == 1);
        assert(on_gpu.memory == greedy::Memory::device && on_gpu.column_stride == rows);""",
    ),
    "greedy::Device::cuda": (
        "void* stream = nullptr; needs_gpu = true;",
        "assert(greedy::fit(context, x, y).summary.device == greedy::Device::cuda);",
    ),
    "greedy::Osgla{": (
        "",
        "assert(near(model.predict_one(point), truth) && near(paper.model.predict_one(point), truth));",
    ),
    "greedy::refit(": (
        "",
        """assert(summary.train_max_error <= 1e-4 && near(value, truth) && near(derivative[0], slope));
        assert(near(other.predict_one(point), -truth));""",
    ),
    "greedy::OnlineRegressor": (
        """std::vector<double> predictions(y.size()), row = point; double value = truth; auto rows = x;
        greedy::FrequentDirections other(context, columns, 64); other.update(x);""",
        """assert(learner.rows_seen() == 201 && near(learner.predict_one(row), now.predict_one(row)));
        assert(std::abs(predicted - truth) < 0.3 && std::abs(predictions.back() - y.back()) < 0.3);
        double lost = 0;
        for (double entry : table) lost += 2 * entry * entry;
        for (double entry : sketch.sketch()) lost -= entry * entry;
        assert(near(lost, 0));""",
    ),
    "with_length_scales(": (
        "",
        """auto at = [&](greedy::Kernel kernel, std::vector<double> z) {
          std::vector<double> origin(2), out(1);
          greedy::kernel_matrix(context, kernel, greedy::View(origin).transposed(),
                                greedy::View(z).transposed(), out);
          return out[0];
        };
        for (double one_length : {at(by_gamma, {1, 0}), at(by_length, {0, 1}), at(per_feature, {0, 20})})
          assert(near(one_length, (1 + std::sqrt(5) + 5.0 / 3) * std::exp(-std::sqrt(5))));""",
    ),
    "greedy::sparse_code(": (
        "greedy::View signals(target);",
        "assert(codes.at(0).support.at(0) == 7 && near(codes[0].coefficients[0], 1.5));",
    ),
    "greedy::sparse_minimize(": (
        "",
        """const auto position = std::ranges::find(found.support, 7) - found.support.begin();
        assert(near(found.coefficients.at(position), 1.5) && near(found.objectives.back(), 0));""",
    ),
}


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    code: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    def for_compiler(self):
        """Its includes, and its statements at their place in the page."""
        include = re.compile(r"^#include.*", re.M)
        statements = f'\n#line {self.line} "{self.page}"\n{include.sub("", self.code)}#line 1 "checks"\n'
        return "\n".join(include.findall(self.code)) + "\n", statements


BLOCKS = [
    Block(page, fence.string.count("\n", 0, fence.start(3)) + 1, fence[2].strip(), fence[3])
    for page in [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
    for fence in re.finditer(r"^ *(```+|~~~+)([^\n]*)\n(.*?)^ *\1$", page.read_text(), re.M | re.S)
]


def blocks(language):
    return [block for block in BLOCKS if block.language == language]


def each(language):
    return pytest.mark.parametrize("block", blocks(language), ids=str)


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False, stdin=subprocess.DEVNULL)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def rmse(predictions, targets):
    return np.sqrt(np.mean((predictions - targets) ** 2))


@pytest.fixture
def files(greedy):
    """What the examples read."""
    wild = Y + 50 * (np.arange(len(Y)) % 50 == 0)
    tables = {"train": (X, Y), "test": (X_NEW, Y_NEW), "sensors": (X, wild), "patients": (X, Y > THRESHOLD)}
    for name, columns in tables.items():
        np.savetxt(f"{name}.csv", np.column_stack(columns), delimiter=",", header="a,b,y", comments="")
    np.savetxt("new.csv", X_NEW, delimiter=",", header="a,b", comments="")
    greedy.json("fit", "train.csv", "--max-centers", 48, "-o", "model.safetensors")


def test_no_block_is_left_out():
    assert {block.language for block in BLOCKS} <= {"sh", "python", "cpp", "c", "cmake", ""}
    assert all(map(blocks, ["sh", "python", "cpp", "c"]))
    assert [key for key in CPP if not any(key in block.code for block in blocks("cpp"))] == []


def check_names(program, *arguments):
    """What a command that is not run refers to exists."""
    assert program in NOT_RUN, "Neither a call of greedy, nor a command that is known not to run here."
    if program == "make":
        targets = re.findall(r"^([\w-]+):", (SOURCE / "Makefile").read_text(), re.M)
        assert {word for word in arguments if "=" not in word and word[0] != "-"} <= set(targets)
    elif program.startswith("build/"):
        assert f"add_executable({Path(program).name}" in (SOURCE / "bench/CMakeLists.txt").read_text()
    elif "/" in program:
        assert os.access(SOURCE / program, os.X_OK)
    for preset in re.findall(r"(?:--preset |\bbuild/)(\w+)", " ".join(arguments)):
        assert f'"name": "{preset}"' in (SOURCE / "CMakePresets.json").read_text()
    for option in re.findall(r"-D(GREEDY_\w+)", " ".join(arguments)):
        assert f"\n{option}:" in (BUILD / "CMakeCache.txt").read_text()


def check_result(greedy, words, printed):
    command = words[words.index("greedy") + 1]
    options = dict(pairwise(words))
    output = options.get("-o")
    if command == "export":
        assert f"{options.get('--prefix', 'model')}_predict(" in Path(output).read_text()
    elif command == "predict":
        values = np.array((Path(output).read_text() if output else printed).splitlines()[1:], float)
        assert rmse(values, Y_NEW > THRESHOLD if "--probabilities" in words else Y_NEW) < 0.2
    elif command in ("fit", "stream") and output:
        values = greedy.predict(output, "new.csv")
        if options.get("--loss") == "logistic":
            assert np.mean((values > 0) == (Y_NEW > THRESHOLD)) > 0.9
        else:
            assert rmse(values, Y_NEW) < 0.2
    else:
        assert printed
    if options.get("--predictions") == "-":
        assert len(printed.splitlines()) == 1 + len(Y)


@each("sh")
def test_shell(block, greedy, request):
    for line in re.split(r"\n|&&", block.code.replace("\\\n", "")):
        words = shlex.split(line, comments=True)
        if "greedy" in words and words[0] not in NOT_RUN:
            request.getfixturevalue("files")
            setup = f"PATH={shlex.quote(str(BUILD / 'bin'))}:$PATH; sensor() {{ cat train.csv; }}; "
            check_result(greedy, words, run("bash", "-eo", "pipefail", "-c", setup + line))
        elif words:
            check_names(*(word for word in words if not re.match(r"[A-Z_]+=", word)))


@each("python")
def test_python(block, greedy):
    package = pytest.importorskip("greedy_cuda", reason="It needs -DGREEDY_PYTHON=ON.")
    names = {"X": X, "y": Y, "X_new": X_NEW}
    exec(compile("\n" * (block.line - 1) + block.code, block.page, "exec"), names)
    for model in [names["model"], *map(package.load, Path().glob("*.safetensors"))]:
        assert rmse(model.predict(X_NEW), Y_NEW) < 0.01


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """All C++ blocks, each under the name of its place."""
    includes, cases = "", ""
    for block in blocks("cpp"):
        keys = [key for key in CPP if key in block.code]
        assert len(keys) == 1, f"{block} needs one entry of CPP, and has {keys}."
        (before, after), (included, statements) = CPP[keys[0]], block.for_compiler()
        includes += included
        cases += f'if (place == "{block}") {{ {before} {{ {statements} {after} }} return 0; }}\n'
    path = tmp_path_factory.mktemp("docs") / "examples"
    path.with_suffix(".cpp").write_text(includes + PROGRAM.replace("CASES", cases))
    flags = ["-std=c++20", "-Werror=return-type", f"-I{SOURCE}/include", f"-Wl,-rpath,{BUILD}/lib"]
    run("c++", *flags, path.with_suffix(".cpp"), BUILD / "lib/libgreedy_cuda.so", "-o", path)
    return path


@each("cpp")
@pytest.mark.usefixtures("greedy")
def test_cpp(block, program):
    run(program, str(block))


@each("c")
@pytest.mark.usefixtures("files")
def test_c(block, greedy):
    greedy.json("export", "model.safetensors", "-o", "pump.h", "--prefix", "pump")
    includes, statements = block.for_compiler()
    report = 'printf("%f %f %f %f %f", x[0], x[1], y[0], slopes[0], slopes[1]);'
    Path("use.c").write_text(f"#include <stdio.h>\n{includes}int main(void) {{ {statements} {report} }}\n")
    run("cc", "-std=c99", "use.c", "-lm")
    a, b, *found = map(float, run("./a.out").split())
    assert found == pytest.approx([np.sin(2 * a) + b / 10, 2 * np.cos(2 * a), 0.1], abs=0.01)


@each("cmake")
def test_cmake(block):
    """It needs an installation, so it must be part of the project that test_install.py builds."""
    project = (SOURCE / "docs/examples/CMakeLists.txt").read_text().replace("${example}", "app")
    assert [line for line in block.code.splitlines() if line not in project] == []


@each("")
def test_plain_text(block, greedy):
    """Formulas, synopses and lists of folders, which must not hide a command."""
    for first, *rest in filter(None, map(str.split, block.code.splitlines())):
        assert first not in NOT_RUN, "Mark the block as sh."
        if first == "greedy":
            assert rest[0] in re.findall(r"^ +(\w+) ", run(greedy.path, "--help"), re.M)
        elif re.fullmatch(r"[\w./]+/", first):
            assert (SOURCE / first).is_dir()
