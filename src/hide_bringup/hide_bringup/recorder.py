"""Starts the recorder node."""

from hide_core.signals import exit_quietly_on_stop


def main() -> None:
    exit_quietly_on_stop()
    from hide_bringup.recorder_node import RecorderNode

    RecorderNode.main()


if __name__ == "__main__":
    main()
