"""Starts the control node."""

from hide_core.signals import begin_as_node


def main() -> None:
    begin_as_node()
    from hide_control.node import ControlNode

    ControlNode.main()


if __name__ == "__main__":
    main()
