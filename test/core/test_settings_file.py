import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples
from hide_core.errors import HideError
from hide_core.settings import ControlSettings, Learning, TrainSettings
from hide_core.yaml_file import read_yaml, yaml_text

PLAIN = """robot: ball
steps: 200000
freeze: [planner]
learning:
  control:
    rate: 0.05
    tilt_cost: 3.0
"""
EXPECTED = TrainSettings(
    robot="ball",
    steps=200_000,
    freeze=("planner",),
    learning=Learning(control=ControlSettings(rate=0.05, tilt_cost=3.0)),
)


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "settings.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_yaml(path, TrainSettings)

    return read


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(PLAIN, id="plain"),
        pytest.param(PLAIN.replace("\n", "\r\n"), id="crlf"),
        pytest.param("\ufeff" + PLAIN, id="bom"),
        pytest.param(PLAIN.upper().replace("BALL", "ball"), id="capitals"),
        pytest.param(PLAIN.rstrip(), id="no final newline"),
        pytest.param(f"# mine\n---\n{PLAIN}\n...\n", id="comment and document marks"),
        pytest.param(PLAIN.replace("0.05", "5e-2"), id="exponent"),
        pytest.param(PLAIN.replace("0.05", ".05"), id="no leading zero"),
        pytest.param(PLAIN.replace("0.05", "'0.05'"), id="quoted number"),
        pytest.param(PLAIN.replace("3.0", "3"), id="whole number for a float"),
        pytest.param(PLAIN.replace("200000", "2e5"), id="exponent for a whole number"),
        pytest.param(PLAIN.replace("200000", "200_000"), id="underscores"),
        pytest.param(PLAIN.replace("200000", "0200000"), id="leading zero is not octal"),
        pytest.param(PLAIN.replace("tilt_cost", "tilt-cost"), id="spelled as the flag"),
        pytest.param(PLAIN.replace("[planner]", "planner"), id="one word for a list"),
        pytest.param(PLAIN + "  planner:\n", id="empty section"),
    ],
)
def test_each_way_of_writing_the_file_gives_the_same_settings(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\n", "learning:\n"])
def test_an_empty_file_gives_the_defaults(read, text):
    assert read(text) == TrainSettings()


def test_paths_keep_their_case_and_digits(read):
    settings = read("robot: My.yaml\nmap: Mazes/Big.txt\ncontrol: 007\n")
    assert (settings.robot, settings.map, settings.control) == ("My.yaml", "Mazes/Big.txt", "007")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("sead: 3", "did you mean 'seed'"),
        ("learning: {control: {ratee: 1}}", "did you mean 'learning.control.rate'"),
        ("seed: 1\nrobot: ant\nSeed: 2", "'seed' is set again on line 3"),
        ("seed: many", "'seed'"),
        ("seed: -1", "'seed'"),
        ("seed: [1, 2]", "single value"),
        ("steps: 2.5", "'steps'"),
        ("worlds: 0", "'worlds'"),
        ("device: tpu", "'device'"),
        ("freeze: [legs]", "legs"),
        ("learning: {control: {discount: 1.5}}", "'learning.control.discount'"),
        ("learning: {control: {rate: nan}}", "'learning.control.rate'"),
        ("learning:\n  control:\n    rate: 0,05", "'learning.control.rate'"),
        ("learning: 3", "line 1"),
        ("- seed", "'key: value'"),
        ("seed: [1", "not valid YAML"),
        ("learning:\n\tcontrol:", "not valid YAML"),
        pytest.param("- " * 2000, "not valid YAML", id="deep nesting"),
        pytest.param("seed: " + "9" * 5000, "'seed'", id="endless number"),
        ("seed: 1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named_in_one_line_with_the_file(read, text, cause):
    with pytest.raises(HideError) as caught:
        read(text)
    message = str(caught.value)
    assert cause in message
    assert "settings.yaml" in message
    assert "\n" not in message


@examples(60)
@given(
    st.sampled_from(["none", "None", "null", "~", "1e3", "a: b", "#1", " x", "Größe/迷路.txt"]),
    st.integers(0, 2**62),
    st.floats(0, 1e9),
)
def test_saved_settings_are_read_back_exactly(read, path, seed, rate):
    learning = Learning(control=ControlSettings(rate=rate))
    settings = dataclasses.replace(EXPECTED, map=path, planner=path, seed=seed, learning=learning)
    assert read(yaml_text(settings)) == settings
