"""The paper's comparisons, as data. Its figures are the means of the seeds in its appendix."""

from dataclasses import dataclass

from hide_core.settings import MethodName
from hide_train.presets import PRESETS


@dataclass(frozen=True)
class Source:
    """What to train, once for each seed."""

    method: MethodName = "hide"
    robot: str = "ant"
    map: str = "complex-forward"


@dataclass(frozen=True)
class Row:
    title: str
    planner: Source
    interface: Source
    control: Source
    paper: tuple[float, ...] = ()
    """Percent of episodes, for each of the table's maps."""

    @property
    def sources(self) -> tuple[Source, Source, Source]:
        return self.planner, self.interface, self.control


@dataclass(frozen=True)
class Table:
    title: str
    maps: tuple[str, ...]
    rows: tuple[Row, ...]


def _whole(source: Source, *paper: float, title: str = "") -> Row:
    return Row(title or PRESETS[source.method].title, source, source, source, paper)


def _simple(method: MethodName, *paper: float) -> Row:
    return _whole(Source(method, map="simple-forward"), *paper)


_SIMPLE = ("simple-forward", "simple-backward", "simple-flipped")
_COMPLEX = ("complex-forward", "complex-backward", "complex-flipped", "random")
_ANT, _BALL, _CLASSICAL = Source(), Source(robot="ball"), Source("classical")
_PUCK, _ARM = Source(robot="puck", map="random"), Source(robot="arm", map="random")
_ANT_IN_THE_PAPER = 81.4, 56.3, 74.0, 89.3

TABLES = {
    "simple": Table(
        "The ant on the simple mazes",
        _SIMPLE,
        (
            _simple("hac", 82.5, 0.1, 0.0),
            _simple("relhac", 66.5, 3.8, 0.0),
            _simple("hiro", 99.1, 0.0, 0.0),
            _simple("hiro-lr", 96.9, 0.0, 0.0),
            _simple("hide-r", 89.4, 61.3, 90.2),
            _simple("hide", 84.6, 54.8, 69.0),
        ),
    ),
    "complex": Table(
        "HiDe on the complex mazes",
        _COMPLEX,
        (
            _whole(_ANT, *_ANT_IN_THE_PAPER, title="Ant"),
            _whole(_BALL, 96.4, 100.0, 99.3, 96.4, title="Ball"),
        ),
    ),
    "ablations": Table(
        "Ablations, with the ant on the complex mazes",
        _COMPLEX,
        (
            _whole(_ANT, *_ANT_IN_THE_PAPER),
            _whole(Source("hide-a")),
            _whole(Source("hide-ar")),
            _whole(Source("hide-ni"), 9.8, 0.2, 2.6, 46.4),
            _whole(Source("window-3"), 48.0, 32.1, 14.0, 74.9),
            _whole(Source("window-5"), 87.8, 36.0, 54.1, 89.8),
            _whole(Source("window-9"), 86.6, 44.9, 79.3, 86.6),
            _whole(Source("sparse")),
            Row(PRESETS["classical"].title, _CLASSICAL, _CLASSICAL, _ANT),
        ),
    ),
    "transfer": Table(
        "Planners moved between robots",
        _COMPLEX,
        (
            Row("Ant's planner on the ball", _ANT, _BALL, _BALL, (100.0, 97.8, 100.0, 96.8)),
            Row("Ball's planner on the ant", _BALL, _ANT, _ANT, (66.4, 53.2, 58.5, 86.5)),
        ),
    ),
    "arm": Table(
        "The arm, pushing a cube",
        ("random",),
        (Row("Puck's upper layers on the arm", _PUCK, _PUCK, _ARM, (48.8,)),),
    ),
}
