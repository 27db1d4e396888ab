import pytest

from hide_bringup.graph import run_graph
from hide_bringup.options import RunOptions
from hide_bringup.parameter_file import REFERENCE, with_parameter_file
from hide_core.errors import HideError

TEXT = """control:
  ros__parameters: {max_speed: 0.2, device: cpu}
/**:
  ros__parameters: {device: cuda, cmd_vel: twist}
robot1:
  sim:
    ros__parameters: {speed: 3, seed: 4}
/robot2/sim:
  ros__parameters: {speed: 9}
amcl:
  ros__parameters: {alpha1: 0.2}
"""


def laid_over(path, **more):
    nodes = with_parameter_file(run_graph(RunOptions(robot="rover", seed=1)), path, **more)
    return {node.name: node.parameters for node in nodes}


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", "  \r\n")])
def test_sections_apply_by_name_wildcard_and_namespace_and_arguments_win(tmp_path, text):
    (path := tmp_path / "params.yaml").write_bytes(text.encode())
    nodes = laid_over(path, namespace="/robot1", given={"seed"})
    assert (nodes["control"]["max_speed"], nodes["control"]["device"]) == (0.2, "cpu")
    assert nodes["planner"]["device"] == "cuda" and "cmd_vel" not in nodes["planner"]
    assert [nodes["sim"][name] for name in ("speed", "seed", "cmd_vel")] == [3, 1, "twist"]


def test_the_reference_is_itself_a_parameter_file():
    assert laid_over(REFERENCE)["planner"]["use_scan"] is True


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("control:\n  ros__parameters: {max_sped: 1}", "did you mean 'max_speed'"),
        ("control:\n  max_speed: 1", "ros__parameters"),
        ("", "ros__parameters"),
        ("control: [", "not valid YAML"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "params.yaml").write_text(text)
    with pytest.raises(HideError, match=cause):
        laid_over(path)
