"""Each way of linking the library builds and runs the examples."""

import os
import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[2]
EXAMPLES = SOURCE / "docs/examples"
MINIMUM = "is at (0.300, -0.200)"


def run(*command, **environment):
    result = subprocess.run(
        command, capture_output=True, text=True, check=False, env=os.environ | environment
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    installed = tmp_path_factory.mktemp("prefix") / "installed"
    run("cmake", "--install", os.environ["GREEDY_BUILD"], "--prefix", installed)
    return installed.rename(installed.with_name("moved"))


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_find_package(prefix):
    run("cmake", EXAMPLES, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", ".")
    assert MINIMUM in run("./surrogate")
    run("./sensor_stream")
    rows, *_, rmse = run("./sensor_stream").splitlines()[-1].split()
    assert int(rows) == 6000
    assert float(rmse) < 0.02  # The sensor has drifted by 0.6.
    assert "centers" in run(prefix / "bin/greedy", "info", "surrogate.safetensors")
    assert not re.search("cannot load|another build", run(prefix / "bin/greedy", "info"))


def test_pkg_config(prefix):
    folder = next(prefix.rglob("pkgconfig"))
    flags = run("pkg-config", "--cflags", "--libs", "greedy_cuda", PKG_CONFIG_PATH=str(folder)).split()
    run("c++", "-std=c++20", EXAMPLES / "surrogate.cpp", *flags)
    assert MINIMUM in run("./a.out", LD_LIBRARY_PATH=str(folder.parent))


def test_add_subdirectory_without_cuda():
    Path("CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(parent LANGUAGES CXX)
        add_subdirectory("{SOURCE}" greedy)
        add_executable(surrogate "{EXAMPLES}/surrogate.cpp")
        target_link_libraries(surrogate PRIVATE greedy_cuda::greedy_cuda)""")
    run("cmake", ".", "-GNinja", "-DGREEDY_CUDA=OFF")
    run("cmake", "--build", ".", "--parallel", "2")
    assert MINIMUM in run("./surrogate")


def test_only_public_symbols_are_exported(prefix):
    def exported(library):
        return run("nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library).splitlines()

    public = set(re.findall(r"\w+", "".join(header.read_text() for header in prefix.rglob("*.hpp"))))
    for symbol in exported(next(prefix.rglob("libgreedy_cuda.so"))):
        name = re.match(r"([\w ]+ for )?greedy::([\w:~]+)", symbol)
        assert name, symbol
        assert set(re.findall(r"\w+", name[2])) <= public, symbol
    for module in prefix.rglob("libgreedy_cuda_backend.so"):
        assert exported(module) == ["greedy_cuda_module"]
