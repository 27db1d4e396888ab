"""Starts the interface node."""

from hide_core.signals import exit_quietly_on_stop


def main() -> None:
    exit_quietly_on_stop()
    from hide_interface.node import InterfaceNode

    InterfaceNode.main()


if __name__ == "__main__":
    main()
