"""A cell's outputs and pictures as HTML. Either may be anything that a student cares to write."""

import base64
import mimetypes
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markupsafe import Markup

from logitlab.course.cells import Cell
from logitlab.reports import markup
from logitlab.running.messages import MB
from logitlab.running.notebook import SKIPPED

MAX_PRINTED = 10_000  # characters of one output
MAX_PICTURES = 10 * MB  # in one cell's text
_IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def shown(outputs: Any) -> list[Markup]:
    return list(filter(None, map(_output, outputs))) if isinstance(outputs, list) else []


def without_colour(text: str) -> str:
    return _COLOUR_CODE.sub("", text)


def joined(text: Any) -> str:
    """A notebook stores text as one string or as a list of lines."""
    return "".join(map(str, text)) if isinstance(text, list) else str(text)


def pictures(cell: Cell, files: Callable[[], dict[str, Path]]) -> markup.Pictures:
    """Finds a picture among the cell's attachments or the files beside the notebook."""
    room = MAX_PICTURES

    def find(address: str) -> str | None:
        nonlocal room
        name, found = unquote(address).removeprefix("./"), None
        if name.startswith("attachment:"):
            found = _embedded(cell.get("attachments", {}).get(name.partition(":")[2], {}))
        elif (kind := mimetypes.guess_type(name)[0]) in _IMAGES:
            path = files().get(name)
            if path and path.stat().st_size <= room:
                found = f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
        room -= len(found or "")
        return found if room >= 0 else None

    return find


def _output(output: Any) -> Markup | None:
    match output:
        case {"output_type": "stream", "text": text} if joined(text) != SKIPPED:
            return _printed(joined(text))
        case {"output_type": "error", "ename": name, "evalue": message}:
            return _printed(f"{name}: {message}")
        case {"data": dict(forms)}:
            return _richest(forms)
    return None


def _richest(forms: dict[str, Any]) -> Markup | None:
    if picture := _embedded(forms):
        return Markup('<img src="{}" alt="A figure that this cell drew">').format(picture)
    if 0 < len(html := joined(forms.get("text/html", ""))) <= markup.MAX_TEXT:
        return markup.sanitised(html)
    if text := forms.get("text/markdown") or forms.get("text/latex"):
        return markup.prose(joined(text))
    return _printed(joined(forms.get("text/plain", "")))


def _embedded(forms: dict[str, Any]) -> str | None:
    for kind in (kind for kind in _IMAGES if kind in forms):
        data = joined(forms[kind])
        if data.lstrip().startswith("<"):  # SVG, whose scripts do not run inside an <img>
            data = base64.b64encode(data.encode(errors="replace")).decode()
        return f"data:{kind};base64,{''.join(data.split())}"
    return None


def _printed(text: str) -> Markup | None:
    if len(text) > MAX_PRINTED:
        text = f"{text[:MAX_PRINTED]}\n… and {len(text) - MAX_PRINTED:,} more characters"
    return markup.verbatim(without_colour(text).rstrip()) if text.strip() else None
