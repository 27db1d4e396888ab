"""The pixels of a map's image."""

import re
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from hide_core.arrays import Bools, Ints
from hide_core.errors import HideError
from hide_core.grid import check_size

WHITE = 255
_DEEP_WHITE = 2**16 - 1


def read_greys(path: Path) -> tuple[Ints, Bools | None]:
    """Greys from 0 to `WHITE`, top row first, and which pixels are not opaque, if any can be."""
    # Pillow's own guard starts below our limit, and would hide the image's size.
    guard, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        with Image.open(path) as image:
            check_size(*image.size, str(path), "pixels")
            return _decode(image, path)
    except UnidentifiedImageError:
        raise HideError(f"{path} is not an image; save it as PGM, PNG or BMP") from None
    except (OSError, ValueError, SyntaxError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged ({error})"
        raise HideError(f"cannot read {path}: {reason}") from None
    finally:
        Image.MAX_IMAGE_PIXELS = guard


def _decode(image: ImageFile.ImageFile, path: Path) -> tuple[Ints, Bools | None]:
    if image.get_format_mimetype() == "image/x-portable-graymap":
        return _pgm_greys(image, path), None
    if image.mode.startswith("I;16"):
        samples, clear = np.asarray(image), image.info.get("transparency")
        return _rescaled(samples, _DEEP_WHITE), None if clear is None else samples == clear
    if image.mode in ("I", "F"):
        raise HideError(f"{path} has 32-bit pixels; save it with 8 or 16")
    if not image.has_transparency_data:
        return np.asarray(image.convert("L")), None
    colours = image if image.mode in ("LA", "RGBA") else image.convert("RGBA")
    return np.asarray(colours.convert("L")), np.asarray(colours.getchannel("A")) < WHITE


def _pgm_greys(header: ImageFile.ImageFile, path: Path) -> Ints:
    """Pillow takes a minute over a large PGM that is ASCII or has an unusual maximum."""
    codec, _, offset, arguments = header.tile[0]
    white: int = WHITE if header.mode == "L" else _DEEP_WHITE
    if isinstance(arguments, tuple):
        white = arguments[-1]
    count = header.width * header.height
    if codec == "ppm_plain":
        text = re.sub(rb"#[^\r\n]*", b"", path.read_bytes()[offset:]).strip()
        samples = np.fromstring(text, np.uint16, sep=" ")[:count]
    else:
        samples = np.fromfile(path, "u1" if white <= WHITE else ">u2", count, offset=offset)
    if len(samples) < count:
        raise ValueError(f"{len(samples)} of its {count} pixels are there")
    if samples.max() > white:
        raise ValueError(f"a pixel is {samples.max()}, over its maximum of {white}")
    return _rescaled(samples.reshape(header.height, header.width), white)


def _rescaled(samples: Ints, white: int) -> Ints:
    if white == WHITE:
        return samples
    return np.rint(np.arange(white + 1) * WHITE / white).astype(np.uint8)[samples]
