import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import examples, seeds, shared_maze
from hide_core.errors import HideError
from hide_sim.layouts import LAYOUTS, random_maze
from hide_sim.maze import parse_mazes, read_mazes

PLAIN = "####\n#.G#\n#S##\n"


def parts(maze):
    return maze.walls.tolist(), maze.start, maze.goal


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(PLAIN, id="plain"),
        pytest.param(PLAIN.replace("\n", "\r\n"), id="crlf"),
        pytest.param(PLAIN.replace("\n", "\r"), id="cr"),
        pytest.param("\ufeff" + PLAIN, id="bom"),
        pytest.param(PLAIN.lower(), id="small letters"),
        pytest.param(PLAIN.rstrip(), id="no final newline"),
        pytest.param(f"\n \n{PLAIN}\n\n", id="blank lines around"),
        pytest.param(PLAIN.replace("\n", " \t\n"), id="trailing spaces"),
        pytest.param("  " + PLAIN.replace("\n", "\n  "), id="indented"),
    ],
)
def test_a_maze_has_its_origin_at_the_lower_left_however_it_was_saved(tmp_path, text):
    (tmp_path / "maze.txt").write_bytes(text.encode())
    (maze,) = read_mazes(tmp_path / "maze.txt")
    assert parts(maze) == ([[1, 0, 1, 1], [1, 0, 0, 1], [1, 1, 1, 1]], (1.5, 0.5), (2.5, 1.5))


def test_blank_lines_part_the_mazes_of_a_set():
    first, second = parse_mazes("SG\n\n\n.\n#\n", "set")
    assert parts(first) == ([[0, 0]], (0.5, 0.5), (1.5, 0.5))
    assert parts(second) == ([[1], [0]], None, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n\n", "mine holds no maze"),
        ("###\n#x#\n", "mine, line 2: 'x' is not a block"),
        ("###\n# #\n", "mine, line 2: ' ' is not a block"),
        ("SG\n\n###\n##\n", "mine, line 4: this row has 2 blocks but the one on line 3 has 3"),
        ("S.S\n..G\n", "2 blocks marked S"),
        ("SGG\n", "2 blocks marked G"),
        pytest.param("." * 20_000 + "\n." * 9999, "20000 x 10000 blocks; the limit", id="huge"),
    ],
)
def test_a_malformed_maze_is_refused_with_its_line(text, cause):
    with pytest.raises(HideError, match=cause):
        parse_mazes(text, "mine")


@examples(300)
@given(st.text("####....SGs \t\n\n\r\x0cß\xa0", max_size=20))
def test_any_text_is_refused_or_read_without_losing_a_wall(text):
    try:
        mazes = parse_mazes(text, "mine")
    except HideError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert sum(maze.walls.sum() for maze in mazes) == text.count("#")
        assert sum(maze.walls.size for maze in mazes) == len("".join(text.split()))


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_built_in_mazes_are_the_papers(name):
    (papers,) = read_mazes(shared_maze(name.replace("-", "_")))
    assert parts(LAYOUTS[name]) == parts(papers)


def test_the_papers_random_set_is_read_whole():
    mazes = read_mazes(shared_maze("random_locomotion_500"))
    assert len(mazes) == 500
    assert all(maze.start and maze.goal for maze in mazes)


@examples(100)
@given(seeds)
def test_a_random_maze_is_walled_in_and_has_a_way_of_at_least_two_blocks(seed):
    maze = random_maze(np.random.default_rng(seed))
    assert parts(random_maze(np.random.default_rng(seed))) == parts(maze)
    assert maze.walls.shape == (6, 6)
    assert maze.walls[[0, -1]].all() and maze.walls[:, [0, -1]].all()
    _, rooms = cv2.connectedComponents((~maze.walls).astype(np.uint8), connectivity=4)
    (x, y), (goal_x, goal_y) = np.array([maze.start, maze.goal], dtype=int)
    assert rooms[y, x] == rooms[goal_y, goal_x] != 0
    assert abs(x - goal_x) + abs(y - goal_y) >= 2


def test_random_mazes_vary_and_have_walls_inside():
    rng = np.random.default_rng(0)
    mazes = [random_maze(rng) for _ in range(300)]
    assert len({str(parts(maze)) for maze in mazes}) > 290
    assert 0.08 < np.mean([maze.walls[1:-1, 1:-1] for maze in mazes]) < 0.22


def table_figures(mazes):
    """The share and spread of walls, and the mean gap between the ends, of valid table layouts."""
    gaps = []
    for maze in mazes:
        assert maze.walls.shape == (9, 9)
        assert not maze.walls[[0, -1]].any() and not maze.walls[:, [0, -1]].any()
        _, rooms = cv2.connectedComponents((~maze.walls).astype(np.uint8), connectivity=4)
        (x, y), (goal_x, goal_y) = np.array([maze.start, maze.goal], dtype=int)
        assert rooms[y, x] == rooms[goal_y, goal_x] != 0
        gaps.append(abs(x - goal_x) + abs(y - goal_y))
    ends = np.array([(maze.start, maze.goal) for maze in mazes])
    assert (ends.min(), ends.max(), min(gaps)) == (1.5, 7.5, 2)
    shares = [maze.walls[1:-1, 1:-1].mean() for maze in mazes]
    return np.mean(shares), np.std(shares), np.mean(gaps)


def table_layouts(count):
    rng = np.random.default_rng(0)
    return [random_maze(rng, table=True) for _ in range(count)]


def test_table_layouts_have_an_open_rim_and_a_way_from_start_to_goal():
    share, _, _ = table_figures(table_layouts(200))
    assert share == pytest.approx(0.19, abs=0.015)


def test_table_layouts_are_like_the_papers():
    papers = read_mazes(shared_maze("random_manipulation_500"))
    assert len(papers) == 500
    assert table_figures(table_layouts(2000)) == pytest.approx(table_figures(papers), rel=0.12)
