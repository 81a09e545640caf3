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


def same_content(old: Path, new: Path) -> bool:
    if old.read_bytes() == new.read_bytes():
        return True
    if new.suffix != ".ipynb" and new.name != PRACTICE_FILE:
        return False
    try:
        return _same(json.loads(old.read_bytes()), json.loads(new.read_bytes()))
    except ValueError:
        return False


def _same(old: Any, new: Any, key: str = "") -> bool:
    if type(old) is not type(new):
        return False
    if isinstance(old, dict):
        return old.keys() == new.keys() and all(_same(old[k], new[k], k) for k in old)
    if isinstance(old, list):
        return len(old) == len(new) and all(map(_same, old, new))
    if isinstance(old, float):
        both_nan = math.isnan(old) and math.isnan(new)
        return both_nan or math.isclose(old, new, rel_tol=1e-10, abs_tol=1e-12)
    return bool(old == new) or (key == "image/png" and _same_picture(old, new))


def _same_picture(*encoded: str) -> bool:
    from matplotlib.image import imread

    old, new = (imread(io.BytesIO(base64.b64decode(picture))) for picture in encoded)
    return old.shape == new.shape and bool(np.abs(old - new).mean() < MEAN_PIXEL_DIFFERENCE)
