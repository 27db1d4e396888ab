"""Reading what users write, and writing so that a crash loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from hide_core.errors import HideError

MAX_TEXT_BYTES = 16 * 2**20
MAX_MAP_BYTES = 256 * 2**20
"""Room for the largest map as text."""


@contextmanager
def open_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> Iterator[TextIO]:
    """A UTF-8 file, read without its byte order mark and with plain line ends."""
    try:
        if path.stat().st_size > most_bytes:
            raise HideError(f"{path} is larger than the limit of {most_bytes >> 20} MiB")
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise HideError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise HideError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_text(path: Path, most_bytes: int = MAX_TEXT_BYTES) -> str:
    with open_text(path, most_bytes) as file:
        return file.read()


def write_atomically(path: Path, content: bytes) -> None:
    """Replace `path`, so that it always holds either all the old content or all the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def check_writable(path: Path) -> None:
    """Refuse an output file before the work that fills it, not after."""
    if path.is_dir():
        raise HideError(f"cannot write {path}: it is a directory")
    if not path.parent.is_dir():
        raise HideError(f"cannot write {path}: there is no directory {path.parent}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise HideError(f"cannot write {path}: permission denied")
