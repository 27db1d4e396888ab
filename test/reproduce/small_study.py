"""The smallest `hide reproduce` that has several runs, seeds and mazes."""

import time

MAZES = ".....\n.SG..\n.....\n\n.....\n.S#G.\n.....\n"
RUN = "runs/hide-{}-random-900-{}"


def small_study(out):
    mazes = out.parent / "mazes.txt"
    mazes.write_text(MAZES)
    flags = "--seeds", 2, "--steps", 900, "--episodes", 2, "--mazes", mazes, "--out", out
    return [str(word) for word in ("reproduce", "arm", *flags)]


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return result
