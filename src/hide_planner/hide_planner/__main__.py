"""Starts the planner node."""

from hide_core.signals import exit_quietly_on_stop


def main() -> None:
    exit_quietly_on_stop()
    from hide_planner.node import PlannerNode

    PlannerNode.main()


if __name__ == "__main__":
    main()
