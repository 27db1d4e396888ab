"""Starts the sim node."""

from hide_core.signals import begin_as_node


def main() -> None:
    begin_as_node()
    from hide_sim.node import SimNode

    SimNode.main()


if __name__ == "__main__":
    main()
