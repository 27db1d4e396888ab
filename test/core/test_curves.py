import pytest

from hide_core.curves import Curves, read_curves
from hide_core.errors import HideError


def test_points_may_have_different_figures(tmp_path):
    with Curves(tmp_path, "control") as curves:
        curves.add(10, {"reached": 0.5})
        curves.add(20, {"loss": 0.0})
    assert read_curves(tmp_path / "control.csv") == [
        {"steps": 10, "reached": 0.5},
        {"steps": 20, "loss": 0.0},
    ]


def test_a_resumed_run_supersedes_points_from_after_its_checkpoint(tmp_path):
    with Curves(tmp_path, "control") as curves:
        for steps in (10, 20, 30):
            curves.add(steps, {"loss": 1})
    with Curves(tmp_path, "control") as curves:
        curves.add(20, {"loss": 2})
    assert read_curves(tmp_path / "control.csv") == [
        {"steps": 10, "loss": 1},
        {"steps": 20, "loss": 2},
    ]


@pytest.mark.parametrize("text", ["steps;loss\n1;2\n", "steps\n1,2\n", "loss\n1\n", "steps\nnan\n"])
def test_a_damaged_table_is_refused_by_name(tmp_path, text):
    (tmp_path / "control.csv").write_text(text)
    with pytest.raises(HideError, match=r"control\.csv is damaged"):
        read_curves(tmp_path / "control.csv")
