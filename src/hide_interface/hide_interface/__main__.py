"""Starts the interface node."""

from hide_core.signals import begin_as_node


def main() -> None:
    begin_as_node()
    from hide_interface.node import InterfaceNode

    InterfaceNode.main()


if __name__ == "__main__":
    main()
