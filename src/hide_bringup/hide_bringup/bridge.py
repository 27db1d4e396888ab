"""Starts the bridge node."""

from hide_core.signals import begin_as_node


def main() -> None:
    begin_as_node()
    from hide_bringup.bridge_node import BridgeNode

    BridgeNode.main()


if __name__ == "__main__":
    main()
