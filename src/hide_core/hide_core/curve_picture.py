"""The picture of a run's learning curves."""

import io

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from hide_core.curves import read_curves
from hide_core.files import write_atomically
from hide_core.run_directory import RunDirectory

# Title, then each line's source, column and label.
_PANELS = {
    "Share of episodes, while exploring": [
        ("episodes", "success", "reached the goal"),
        ("episodes", "falls", "fell"),
    ],
    "Ticks to the goal, while exploring": [("episodes", "ticks_to_goal", "mean of successes")],
    "Share of subgoals reached": [
        ("interface", "reached", "the planner's"),
        ("control", "reached", "the interface's"),
    ],
    "Losses": [
        ("planner", "bellman_loss", "flow map"),
        ("planner", "window_loss", "window"),
        ("planner", "critic_loss", "manager critic"),
        ("interface", "representation_loss", "representation"),
        ("interface", "critic_loss", "interface critic"),
        ("control", "critic_loss", "control critic"),
    ],
}


def draw_curves(run: RunDirectory) -> None:
    figure = Figure(figsize=(10, 6.5), layout="constrained")
    figure.suptitle(f"{run.settings.method}: {run.settings.robot}, seed {run.settings.seed}")
    for axes, (title, lines) in zip(figure.subplots(2, 2).flat, _PANELS.items(), strict=True):
        for source, column, label in lines:
            rows = [row for row in read_curves(run.curves / f"{source}.csv") if column in row]
            if rows:
                axes.plot([r["steps"] for r in rows], [r[column] for r in rows], ".-", label=label)
        axes.set(title=title, xlabel="environment steps", xlim=(0, max(run.total_steps, 1)))
        axes.set_ylim((-0.02, 1.02) if title.startswith("Share") else (0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(alpha=0.3)
        if axes.lines:
            axes.legend()
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100)
    write_atomically(run.picture, picture.getvalue())
