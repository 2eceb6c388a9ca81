from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file
from sklearn.datasets import dump_svmlight_file

QUICK = ("--gamma", 2, "--max-iterations", 3)


def fitted(greedy, path):
    return greedy.json("fit", path, *QUICK)["train_rmse"]


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace(",", " , "),
        lambda text: '"' + text.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
        lambda text: "\ufeff" + text.split("\n", 1)[1],
        lambda text: text.replace(",1.", ",+1."),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", "|"),
        lambda text: text.replace(",", "  \t "),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t").replace(".", ","),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: text.replace("\n", "\n,,,\n"),
        lambda text: "Results, second run\n\n" + text,
        lambda text: "Results,,,\n" + text,
        lambda text: "# one, two, three, four\n# 1,2\n" + text,
        lambda text: "# " + text,
        lambda text: "Results of second run\n" + text.replace(",", " "),
        lambda text: pd.DataFrame(np.load("data.npy")).to_csv(),
        lambda text: '"a" "b" "c" "y"\n' + pd.DataFrame(np.load("data.npy")).to_csv(sep=" ", header=False),
        lambda text: "".join(f"{i or ''},{line}" for i, line in enumerate(text.splitlines(True))),
    ],
)
def test_spellings_of_one_csv_agree(greedy, table, rewrite):
    Path("other.csv").write_bytes(rewrite(Path("data.csv").read_text()).encode())
    assert fitted(greedy, "other.csv") == fitted(greedy, "data.npy")
    losses = [greedy.json("stream", path, "--budget", 10)["mean_loss"] for path in ("other.csv", "data.npy")]
    assert losses[0] == pytest.approx(losses[1])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("1\n2\n", "one column"),
        ("a,b\n1,2\n\n3,oops\n", 'line 4, column 2 (b): "oops" is not a finite number'),
        ("a,b\n1,\n3,NA\n", "no row has a target"),
        ("1,2\n3,1e999\n", "not a finite number"),
        ("1,oops\n3,4\n", "line 1, column 2"),
        ("1,2\n3,4\n5,6,7\n8,9\n1,2\n", "line 3 has 3"),
        ("a;b\n1,200;2\n3,400;4\n", "line 2, column 1: 1,200 could have a decimal mark or a thousands"),
        ("a;b\n1,5;2\n3.5;4\n1,5;2\n", "line 3, column 1"),
        ("a;b\n" + "1;2\n" * 300 + "1.200;2\n", "line 302, column 1: 1.200 could have"),
        ("a,b\n" + "".join(f"{i},1\n-,2\n-,3\n" for i in range(20)), "give it to --missing"),
        ("a,b\n" + "".join(f"{i} kg,1\n" for i in range(20)), "no units"),
        ("a,b\n$1,2\n$1,4\n$2,3\n$2,3\n", "no units or thousands separators"),
        ("a,b\n1,x\n2,y\n3,x\n4,y\n", "--loss logistic"),
        ('a,b\n1,2\n1,"2\n3,4\n', "never closed"),
        ("a,a,b\n1,2,3\n", '2 columns named "a"'),
        ("a\0,\0b\0", "neither UTF-8 text"),
        ("1 1:2 2:3\n2 2:1 1:1\n", 'line 2: "1:1" is out of order'),
        ("1 1:2\n2 1:x\n", "is not index:value"),
        ("1 1:2\n2 1000000000:1\n", "the LIBSVM index 1000000000"),
    ],
)
def test_a_bad_csv_is_refused_with_its_cause(greedy, text, message):
    Path("bad.csv").write_text(text)
    assert message in greedy.error("fit", "bad.csv")


@pytest.mark.parametrize("separator", [" ", "|"])
def test_decimal_commas_beside_text_do_not_separate(greedy, table, separator):
    frame = pd.DataFrame(table)
    frame.insert(0, "color", ["red", "blue"] * 100)
    frame.loc[3, 0] = -999.5
    frame.to_csv("commas.txt", sep=separator, decimal=",", header=False, index=False)
    frame.replace(-999.5, np.nan).to_csv("clean.csv", header=False, index=False)
    report = greedy.json("fit", "commas.txt", "--missing", "-999,5", *QUICK)
    assert report["train_rmse"] == fitted(greedy, "clean.csv")


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
def test_numbers_of_every_length_are_correctly_rounded(greedy, separator, mark):
    generator = np.random.default_rng(0)

    def digits(count):
        return "".join(map(str, generator.integers(10, size=count)))

    texts = [
        f"{sign}{digits(whole)}.{digits(places)}{exponent}"
        for whole in range(22)
        for places in range(whole == 0, 26)
        for sign, exponent in [("", ""), ("-", ""), ("", "e-3")]
    ]
    texts += [digits(whole) for whole in range(1, 26)] + ["9007199254740993", "9" * 19, "0." + "0" * 17]
    cells = np.array(texts[len(texts) % 2 :]).reshape(-1, 2)
    rows = [separator.join([*row, str(i % 7)]).replace(".", mark) for i, row in enumerate(cells)]
    Path("numbers.csv").write_text("\n".join(rows))
    # A model keeps the centers that it is given as they are.
    given = ("--centers", "numbers.csv", "--gamma", 1, "--ridge", 1, "--method", "forward")
    greedy.json("fit", "numbers.csv", *given, "-o", "model")
    assert load_file("model")["centers"].tolist() == [[float(text) for text in row] for row in cells]


def test_a_skipped_line_that_could_be_a_row_gets_a_notice(greedy, table):
    greedy.json("fit", "data.csv", "-o", "model", *QUICK)
    for line in (",,", "# 5,1,2"):
        result = greedy.run("predict", "model", "-", "-o", "-", input=f"a,b,c\n1,2,3\n{line}\n4,5,6\n")
        assert len(result.stdout.split()) == 3
        assert "line 3 is skipped" in result.stderr


def test_a_libsvm_file_is_its_dense_twin(greedy, table):
    table[abs(table) < 0.3] = 0
    np.save("dense.npy", table)
    dump_svmlight_file(table[:, :3], table[:, 3], "sparse.txt", zero_based=False)
    assert fitted(greedy, "sparse.txt") == pytest.approx(fitted(greedy, "dense.npy"))

    greedy.json("fit", "sparse.txt", "-o", "model", *QUICK)
    Path("narrow.txt").write_text("0 2:0.5\n7\n")
    np.save("narrow.npy", [[0, 0.5, 0], [0, 0, 0]])
    np.testing.assert_array_equal(
        greedy.predict("model", "narrow.txt"), greedy.predict("model", "narrow.npy")
    )


def test_a_header_stays_text_in_the_output(greedy):
    Path("named.csv").write_bytes(b'gr\xf6sse,"y, ""net"""\n1,2\n2,3\n')
    greedy.json("fit", "named.csv", "-o", "model")
    assert greedy.run("predict", "model", "named.csv").stdout.startswith('"predicted_y, ""net"""\n')


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["<f4", ">f8", "i1", ">i2", "<i8", "<u4"])
def test_npy_types_and_orders_agree(greedy, table, dtype, order):
    whole = np.round(3 * table + 7)
    np.save("double.npy", whole)
    with open("other.npy", "wb") as file:
        np.lib.format.write_array(
            file, whole.astype(dtype, order=order), version=(2 if order == "F" else 1, 0)
        )
    assert fitted(greedy, "other.npy") == fitted(greedy, "double.npy")


def test_a_one_dimensional_array_is_one_column(greedy, table):
    np.save("curve.npy", table[:, [0, 3]])
    np.save("points.npy", table[:, 0])
    greedy.json("fit", "curve.npy", "-o", "model", *QUICK)
    np.testing.assert_array_equal(greedy.predict("model", "points.npy"), greedy.predict("model", "curve.npy"))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.zeros((2, 2, 2)), "one or two dimensions"),
        (np.zeros((2, 2), complex), "its elements must be"),
        (np.zeros(2, "f8,f8"), "its elements must be"),
        (np.zeros((0, 2)), "no rows"),
        (np.array([[1, 2], [np.inf, 4]]), "row 2, column 1"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(greedy, array, message):
    np.save("bad.npy", array)
    assert message in greedy.error("fit", "bad.npy")


def test_a_damaged_array_is_refused(greedy, table):
    whole = Path("data.npy").read_bytes()
    absurd = whole.replace(b"(200, 4), }" + b" " * 14, b"(99999999999999999, 4), }")
    for content, message in (
        (whole[:-1], "needs 6400"),
        (whole[:40], "cut short"),
        (absurd, "but it has 6400"),
    ):
        Path("bad.npy").write_bytes(content)
        assert message in greedy.error("fit", "bad.npy")
