"""Writing frames to a video file."""

import signal
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray

from hide_core.errors import HideError
from hide_core.files import check_writable

FRAMES_PER_SECOND = 20

_PALETTE = "split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none:diff_mode=rectangle"
_FORMATS: dict[str, dict[str, Any]] = {
    ".mp4": {"codec": "libx264", "quality": 7, "output_params": ["-preset", "veryfast"]},
    ".gif": {"codec": "gif", "pix_fmt_out": "pal8", "output_params": ["-vf", _PALETTE]},
}


def check_video_path(path: Path) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise HideError(f"cannot make a video called {path.name}; end it in .mp4 or .gif")
    check_writable(path)


class VideoWriter:
    """The first frame sets the size and creates the file."""

    def __init__(self, path: Path) -> None:
        check_video_path(path)
        self._path = path
        self._encoder: Any = None

    def add(self, frame: NDArray[np.uint8]) -> None:
        if self._encoder is None:
            self._encoder = imageio_ffmpeg.write_frames(
                f"file:{self._path.absolute()}",  # or ffmpeg would read a colon as a protocol
                frame.shape[1::-1],
                fps=FRAMES_PER_SECOND,
                macro_block_size=2,
                ffmpeg_log_level="error",
                **_FORMATS[self._path.suffix.lower()],
            )
            # ffmpeg inherits the mask, so that Ctrl-C cannot end it while it starts.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                self._encoder.send(None)
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        self._encoder.send(frame)

    def close(self) -> None:
        if self._encoder:
            self._encoder.close()
