"""Missing cells and text columns, against pandas's treatment of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

QUICK = ("--gamma", 0.5, "--max-centers", 20)


@pytest.fixture
def houses(greedy):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": [f"{i} {'ABC'[i % 3]} Street" for i in range(120)],
            "Floor area": random.integers(8, 40, 120) / 8,
            "view": random.choice(["sea", "hill, steep", "none"], 120),
            "zone": random.integers(1, 4, 120),
        }
    )
    frame["price"] = frame["Floor area"] + (frame.view == "sea") + frame.zone % 2
    frame.loc[[3, 70], "Floor area"] = np.nan
    frame.loc[[5, 90], "price"] = np.nan
    frame.to_csv("houses.csv", index=False)
    return frame


def encoded(frame, median):
    return np.c_[frame["Floor area"].fillna(median), pd.get_dummies(frame.view), frame.zone].astype(float)


@pytest.mark.parametrize("marker", ["", "NA", "NaN", "?", "-200"])
def test_a_table_gives_the_model_of_its_clean_twin(greedy, houses, marker):
    houses.to_csv("houses.csv", index=False, na_rep=marker)
    notices = greedy.run("fit", "houses.csv", "-o", "model", "--missing", -200, *QUICK).stderr
    for choice in ("(id) is left out", "(view) is one-hot", "training median", "without a target"):
        assert notices.count(choice) == 1

    labeled = houses.price.notna()
    x = encoded(houses, houses["Floor area"][labeled].median())
    np.save("twin.npy", np.c_[x, houses.price][labeled])
    np.save("all.npy", x)
    greedy.json("fit", "twin.npy", "-o", "twin", *QUICK)
    np.testing.assert_array_equal(greedy.predict("model", "houses.csv"), greedy.predict("twin", "all.npy"))


def test_predict_matches_names_loosely_and_an_unseen_value_with_none(greedy, houses):
    greedy.json("fit", "houses.csv", "-o", "model", *QUICK)
    Path("new.csv").write_text("ZONE;View;floor_area\n1;lake;2,5\n1;;2,5\n1;sea;2,5\n")
    lake, blank, sea = greedy.predict("model", "new.csv")
    assert lake == blank != sea


def test_columns_can_be_ignored_or_made_categorical(greedy, houses):
    choices = ("--ignore", "view", "--categorical", "zone")
    assert greedy.json("fit", "houses.csv", *choices, *QUICK)["features"] == 1 + 3


def test_a_stream_decides_on_its_first_rows_and_resumes(greedy, houses):
    houses[:60].to_csv("first.csv", index=False)
    houses[60:].to_csv("rest.csv", index=False)
    greedy.json("stream", "houses.csv", "--predictions", "whole.csv")
    greedy.json("stream", "first.csv", "-o", "state")
    report = greedy.json("stream", "rest.csv", "--resume", "state", "--predictions", "out.csv")
    assert (report["features"], report["total_rows"]) == (5, 118)
    whole, rest = (np.loadtxt(path, skiprows=1) for path in ("whole.csv", "out.csv"))
    assert (len(whole), len(rest)) == (120, 60)
    np.testing.assert_allclose(rest, whole[60:], atol=1e-8)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_threads_read_a_large_table_as_pandas_does(greedy, line_end):
    random, rows = np.random.default_rng(0), 40_001
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["periodic", "gaps", "y"])
    frame["periodic"] += 100 * (np.arange(rows) % 34 == 0)  # Misleads a sample of every 34th row.
    frame.loc[random.random(rows) < 0.1, ["periodic", "gaps"]] = np.nan
    frame.insert(0, "kind", random.choice(["a", "b, c", " padded"], rows))
    frame.insert(0, "note", ["1,2,3,4,5\n" * 9 * (i > 30_000) + f"note {i}" for i in range(rows)])
    frame.to_csv("large.csv", index=False, lineterminator=line_end)
    kinds = pd.get_dummies(frame.kind.str.strip())
    numbers = frame[["periodic", "gaps", "y"]]
    np.save("twin.npy", np.c_[kinds, numbers.fillna(numbers.median())].astype(float))

    quick = (*QUICK, "--method", "rpsgla", "--candidates", 32, "--max-iterations", 1)
    greedy.json("fit", "large.csv", "-o", "model", *quick)
    greedy.json("fit", "twin.npy", "-o", "twin", *quick)
    np.testing.assert_array_equal(greedy.predict("model", "large.csv"), greedy.predict("twin", "twin.npy"))

    lines = Path("large.csv").read_bytes().split(b"\n")
    for bad, message in ((b"x,a,1,oops,3", "line 20001, column 4"), (b"1,2", "line 20001 has 2")):
        Path("bad.csv").write_bytes(b"\n".join([*lines[:20_000], bad, *lines[20_000:]]))
        assert message in greedy.error("fit", "bad.csv")


def test_far_targets_get_a_notice_with_their_lines(greedy, table):
    assert "far from" not in greedy.run("fit", "data.csv", *QUICK).stderr
    table[[10, 20], 3] = -200
    np.savetxt("marked.csv", table, delimiter=",")
    notice = greedy.run("fit", "marked.csv", *QUICK).stderr
    assert all(part in notice for part in ("11, 21", "--missing -200", "huber"))


def test_two_words_can_be_classified(greedy):
    Path("votes.csv").write_text(
        "x,vote\n" + "".join(f"{x},{'no' if x < 20 else 'yes'}\n" for x in range(40))
    )
    greedy.json("fit", "votes.csv", "--loss", "logistic", "-o", "model")
    lines = greedy.run("predict", "model", "votes.csv", "--probabilities").stdout.split()
    assert lines[0] == "probability_of_yes"
    assert float(lines[1]) < 0.5 < float(lines[-1])
