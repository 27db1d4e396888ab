"""Starts the recorder node."""

from hide_core.signals import begin_as_node


def main() -> None:
    begin_as_node()
    from hide_bringup.recorder_node import RecorderNode

    RecorderNode.main()


if __name__ == "__main__":
    main()
