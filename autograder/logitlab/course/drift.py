"""Whether two builds of a file are the same, up to what differs between processors."""

import base64
import io
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from labkit.frozen import PRACTICE_FILE

MEAN_PIXEL_DIFFERENCE = 1e-4
# Relative and absolute room for rounding.
DOUBLE = (1e-10, 1e-12)
SINGLE = (1e-5, 1e-6)


def same_content(old: Path, new: Path) -> bool:
    if old.read_bytes() == new.read_bytes():
        return True
    if new.suffix != ".ipynb" and new.name != PRACTICE_FILE:
        return False
    try:
        return _same(json.loads(old.read_bytes()), json.loads(new.read_bytes()))
    except ValueError:
        return False


def _same(old: Any, new: Any, key: str = "", room: tuple[float, float] = DOUBLE) -> bool:
    if type(old) is not type(new):
        return False
    # A mistake may pass through float32 whatever it returns, and its numbers only choose a hint.
    if key == "mistakes" or (isinstance(old, dict) and old.get("dtype") == "float32"):
        room = SINGLE
    if isinstance(old, dict):
        return old.keys() == new.keys() and all(_same(old[k], new[k], k, room) for k in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(
            _same(was, now, room=room) for was, now in zip(old, new, strict=True)
        )
    if isinstance(old, float):
        both_nan = math.isnan(old) and math.isnan(new)
        return both_nan or math.isclose(old, new, rel_tol=room[0], abs_tol=room[1])
    return bool(old == new) or (key == "image/png" and _same_picture(old, new))


def _same_picture(*encoded: str) -> bool:
    from matplotlib.image import imread

    old, new = (imread(io.BytesIO(base64.b64decode(picture))) for picture in encoded)
    return old.shape == new.shape and bool(np.abs(old - new).mean() < MEAN_PIXEL_DIFFERENCE)
