import numpy as np
import pytest

from helpers import SHARED
from hide_core.errors import HideError
from hide_sim.movingai import read_map, read_scenarios

MAP = "type octile\nheight 3\nwidth 4\nmap\n@OT@\n.G.S\n@.W@\n"
SCEN = (
    "version 1\n0\tmaps/my room.map\t4\t3\t1\t2\t3\t1\t3.0\n0\tmy room.map\t4\t3\t0\t1\t1\t1\t1\n"
)


def read(directory, chart=MAP, scen=SCEN, count=9):
    (directory / "my room.map").write_bytes(chart.encode())
    (directory / "room.scen").write_bytes(scen.encode())
    return read_scenarios(directory / "room.scen", count)


@pytest.mark.parametrize(
    "resave",
    [
        pytest.param(str, id="plain"),
        pytest.param(lambda text: "\ufeff" + text.replace("\n", "\r\n"), id="bom and crlf"),
        pytest.param(str.rstrip, id="no final newline"),
        pytest.param(lambda text: text.replace("\n", " \n\n").replace("\t", "  "), id="spacing"),
        pytest.param(lambda text: text.replace("maps/", "maps\\"), id="backslash"),
        pytest.param(lambda text: text.replace("height 3", "HEIGHT 3.0"), id="case and number"),
    ],
)
def test_scenarios_share_their_map_and_count_rows_from_the_top(tmp_path, resave):
    first, second = read(tmp_path, resave(MAP), resave(SCEN))
    assert first.grid is second.grid and first.grid.size == (4, 3)
    assert first.grid.blocked.tolist() == [[1, 0, 1, 1], [0, 0, 0, 0], [1, 1, 1, 1]]
    assert (first.start, first.goal, second.start) == ((1.5, 0.5), (3.5, 1.5), (0.5, 1.5))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("width 4\n", "", "line 3: a MovingAI map begins with"),
        ("height 3", "height 0", "line 4: a MovingAI map begins with"),
        ("height 3", "height 4", "has 3 rows but its header says 'height 4'"),
        ("height 3", "height 2", "has 3 rows but its header says 'height 2'"),
        ("height 3", "height 999999999", "4 x 999999999 cells; the limit"),
        (".G.S", ".G.", "line 6: this row has 3 cells"),
        (".G.S", ".é.S", "line 6: 'é' is not a terrain"),
        ("\t3.0", "", "line 2: a scenario is"),
        ("\t4\t3\t0", "\t3\t4\t0", "line 3: it is for a map of 3 x 4"),
        ("maps/my", "maps/no", "line 2: cannot read .*no room.map"),
        (SCEN, "version 1", "holds no scenario"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, old, new, cause):
    with pytest.raises(HideError, match=cause):
        read(tmp_path, MAP.replace(old, new), SCEN.replace(old, new))


def test_a_published_benchmark_starts_and_ends_on_free_cells():
    if not (path := SHARED / "maps/movingai/maze512-32-9.map").is_file():
        pytest.skip("../shared/maps/movingai is absent")
    scenarios, blocked = (
        read_scenarios(path.with_suffix(".map.scen"), 10**6),
        read_map(path).blocked,
    )
    assert (len(scenarios), blocked.shape) == (7440, (512, 512))
    x, y = np.array([(each.start, each.goal) for each in scenarios], dtype=int).T
    assert not blocked[y, x].any()
