"""Starts the bridge node."""

from hide_core.signals import exit_quietly_on_stop


def main() -> None:
    exit_quietly_on_stop()
    from hide_bringup.bridge_node import BridgeNode

    BridgeNode.main()


if __name__ == "__main__":
    main()
