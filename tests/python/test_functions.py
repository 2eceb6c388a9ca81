import ast
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import orthogonal_mp
from sklearn.metrics.pairwise import rbf_kernel

import greedy_cuda


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-13), (np.float32, 1e-5)])
def test_kernel_operations_keep_their_precision(data, dtype, tolerance):
    x, v = (array.astype(dtype) for array in data)
    expected = rbf_kernel(data[0], data[0][:50], gamma=0.3)
    matrix = greedy_cuda.kernel_matrix(x, x[:50], gamma=0.3)
    product = greedy_cuda.kernel_product(x, x[:50], v[:50], gamma=0.3)
    assert matrix.dtype == product.dtype == dtype
    np.testing.assert_allclose(matrix, expected, rtol=0, atol=tolerance)
    np.testing.assert_allclose(product, expected @ v[:50], rtol=0, atol=tolerance)
    np.testing.assert_array_equal(greedy_cuda.top_indices(v, 5), np.argsort(-v)[:5])


@pytest.fixture
def problem():
    random = np.random.default_rng(0)
    dictionary = random.normal(size=(200, 600))
    return dictionary / np.linalg.norm(dictionary, axis=0), random.normal(size=(200, 6))


def test_oga_is_orthogonal_matching_pursuit(problem):
    dictionary, signals = problem
    for y in (signals, signals[:, 0]):
        expected = orthogonal_mp(dictionary, y, n_nonzero_coefs=20)
        np.testing.assert_allclose(greedy_cuda.sparse_code(dictionary, y, max_atoms=20), expected, atol=1e-10)


@pytest.mark.parametrize("atoms_per_step", [4, 64, 600])
def test_osga_runs_a_redundant_dictionary_down_to_rounding(problem, atoms_per_step):
    dictionary, signals = problem
    codes, summaries = greedy_cuda.sparse_code(
        *problem, "osga", atoms_per_step=atoms_per_step, return_summaries=True
    )
    np.testing.assert_allclose(dictionary @ codes, signals, rtol=0, atol=1e-7)
    assert [len(each.support) for each in summaries] == [200] * 6


def test_a_squared_objective_follows_rpsga_and_its_errors_pass_through(problem):
    dictionary, y = problem[0], problem[1][:, 0]
    found = greedy_cuda.sparse_minimize(
        dictionary, lambda f: (np.sum((f - y) ** 2), 2 * (f - y)), max_iterations=3
    )
    expected = greedy_cuda.sparse_code(dictionary, y, "rpsga", max_iterations=3)
    np.testing.assert_allclose(found.coefficients, expected, atol=1e-6)
    with pytest.raises(ZeroDivisionError):
        greedy_cuda.sparse_minimize(dictionary, lambda f: 1 / 0)
    as_list = greedy_cuda.sparse_minimize(
        dictionary, lambda f: (np.sum((f - y) ** 2), list(2 * (f - y))), max_iterations=3
    )
    np.testing.assert_array_equal(as_list.coefficients, found.coefficients)
    for bad in (lambda f: 1.0, lambda f: (1.0, f[1:]), lambda f: (1.0, "abc"), lambda f: (1.0, None)):
        with pytest.raises(greedy_cuda.DataError, match="a gradient as long as the point"):
            greedy_cuda.sparse_minimize(dictionary, bad)


def test_the_stub_names_what_the_module_has():
    def check(body, subject):
        named = {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        assert named.keys() - {"__init__"} == {name for name in vars(subject) if not name.startswith("_")}
        for name, node in named.items():
            if isinstance(node, ast.ClassDef):
                check(node.body, getattr(subject, name))

    check(ast.parse(Path(greedy_cuda.__file__).with_name("_core.pyi").read_text()).body, greedy_cuda._core)
    assert all(getattr(greedy_cuda, name).__doc__ for name in greedy_cuda.__all__)
