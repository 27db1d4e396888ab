"""Starts the control node."""

from hide_core.signals import exit_quietly_on_stop


def main() -> None:
    exit_quietly_on_stop()
    from hide_control.node import ControlNode

    ControlNode.main()


if __name__ == "__main__":
    main()
