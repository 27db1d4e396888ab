"""The `hide` command."""

import os
import signal
import sys
from collections.abc import Sequence

from hide_core.errors import HideError, unknown

_USAGE = """usage: hide COMMAND [OPTIONS]

Learned hierarchical navigation for ROS 2.

  run        walk one robot to its goal, with the simulator and the layers as four ROS 2 nodes
  eval       measure the success rate over many episodes
  plan       find a path with the planner alone, and draw it
  train      train the three layers together, or a baseline or an ablation
  reproduce  train and test what one of the paper's tables needs, and write the table

`hide COMMAND --help` lists a command's options."""

_COMMANDS = ("run", "eval", "plan", "train", "reproduce")


def main(arguments: Sequence[str] | None = None) -> int:
    command, *flags = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if command in ("-h", "--help"):
        print(_USAGE)
        return 0
    try:
        if command not in _COMMANDS:
            raise unknown("command", command, _COMMANDS)
        from hide_bringup import commands

        return commands.COMMANDS[command](flags)
    except HideError as error:
        print(f"hide: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        return 128 + signal.SIGINT
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        print(f"hide: {error}", file=sys.stderr)
        return 1


if __name__ == "__main__":
    sys.exit(main())
