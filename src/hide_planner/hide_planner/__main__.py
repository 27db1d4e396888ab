"""Starts the planner node."""

from hide_core.signals import begin_as_node


def main() -> None:
    begin_as_node()
    from hide_planner.node import PlannerNode

    PlannerNode.main()


if __name__ == "__main__":
    main()
