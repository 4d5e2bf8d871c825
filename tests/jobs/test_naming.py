from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pnp_mocap.core.jobs.naming import output_stems


def stems(*logs):
    return [stem.name for stem in output_stems({Path("/takes", log): Path() for log in logs}).values()]


@pytest.mark.parametrize(
    ("logs", "expected"),
    [
        (["walk.csv", "run.IMU.npz", "sit.raw.csv", "hop.csv.gz"], ["walk", "run", "sit.raw", "hop"]),
        (["ann/walk.csv", "bo/walk.csv", "bo/run.csv"], ["ann-walk", "bo-walk", "run"]),
        (["walk.csv", "walk.imu.npz"], ["walk-csv", "walk-imu-npz"]),
        (["Walk.csv", "walk.csv"], ["Walk-csv-1", "walk-csv-2"]),
    ],
)
def test_names_grow_only_where_they_would_collide(logs, expected):
    assert stems(*logs) == expected


NAMES = st.sampled_from(["a", "A", "a-a", "a-csv", "a-csv-1", "a-csv-2", "a-a-csv", "a-1"])


@given(
    st.sets(st.builds("{}{}{}".format, st.sampled_from(["", "a/"]), NAMES, st.sampled_from([".csv", ""])), min_size=8)
)
def test_no_two_logs_share_a_name_whatever_their_order(logs):
    named = stems(*sorted(logs))
    assert len({name.lower() for name in named}) == len(logs)
    assert stems(*sorted(logs, reverse=True)) == named[::-1]
