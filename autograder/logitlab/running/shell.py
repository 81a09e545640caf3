"""An IPython shell that collects a cell's outputs in the notebook format, with no kernel."""

import base64
import contextlib
import io
import json
import subprocess
import sys
import traceback
import warnings
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

MAX_PRINTED = 100_000  # characters a cell
MAX_FRAMES = 20
CUT = "\n... Output truncated ...\n"


class Outputs:
    """What the running cell has produced. Past the limits, only errors and results are kept."""

    def __init__(self) -> None:
        self.reset(0)

    def reset(self, room: int) -> None:
        self.items: list[dict[str, Any]] = []
        self.room, self.text_room = room, min(room, MAX_PRINTED)

    def write(self, stream: str, text: str) -> None:
        if self.text_room <= 0 or not text:
            return
        self.text_room -= len(text)
        if self.text_room <= 0:
            text = text[: len(text) + self.text_room] + CUT
        if not self.items or self.items[-1].get("name") != stream:
            self.items.append({"output_type": "stream", "name": stream, "text": ""})
        self.items[-1]["text"] += text

    def show(self, kind: str, data: dict[str, Any], metadata: dict[str, Any] | None) -> None:
        if self.room <= 0 and kind == "display_data":
            return
        text = json.dumps({"data": data, "metadata": metadata or {}}, default=_as_text)
        self.room -= len(text)
        cut = {"data": {"text/plain": CUT}, "metadata": {}}
        self.items.append({"output_type": kind, **(json.loads(text) if self.room > 0 else cut)})


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


OUTPUTS = Outputs()


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, descriptor: int) -> None:
        self.name, self.descriptor = name, descriptor

    def write(self, text: str) -> int:
        OUTPUTS.write(self.name, text)
        return len(text)

    def fileno(self) -> int:
        return self.descriptor

    def close(self) -> None:
        """Later cells still need it."""


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        OUTPUTS.show("execute_result", format_dict, md_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False

    def quiet(self) -> bool:
        return bool(DisplayHook.semicolon_at_end_of_expression(Shell.instance().cell_source))


class _Displays(DisplayPublisher):
    def publish(self, data: Any, metadata: Any = None, *args: Any, **kwargs: Any) -> None:
        OUTPUTS.show("display_data", data, metadata)

    def clear_output(self, wait: bool = False) -> None:
        OUTPUTS.items.clear()


class Shell(InteractiveShell):
    cell_source = ""

    def run(self, source: str, room: int) -> list[dict[str, Any]]:
        OUTPUTS.reset(room)
        self.cell_source = source
        sys.stdout, sys.stderr = _STDOUT, _STDERR
        warnings.showwarning = _print_warning
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            # This hook draws each figure on a canvas that nobody sees, before it is drawn to show.
            pyplot.uninstall_repl_displayhook()
        self.run_cell(source, store_history=False)
        return OUTPUTS.items

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """IPython's own tracebacks take longer to format than most notebooks take to run."""
        error = exc_tuple[1] if exc_tuple else sys.exception()
        steps = error.__traceback__.tb_next if error and error.__traceback__ else None
        if isinstance(error, SyntaxError):
            steps = None
        lines = traceback.format_exception(None, error, steps, MAX_FRAMES, chain=False)
        OUTPUTS.items.append(
            {
                "output_type": "error",
                "ename": type(error).__name__,
                "evalue": lines[-1].partition(": ")[2].strip()[:MAX_PRINTED],
                "traceback": [line.rstrip()[:MAX_PRINTED] for line in lines],
            }
        )

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        command = self.var_expand(cmd, depth=1)
        pipe, merged = subprocess.PIPE, subprocess.STDOUT
        with subprocess.Popen(command, shell=True, stdout=pipe, stderr=merged) as process:
            while process.stdout and (chunk := process.stdout.read(MAX_PRINTED)):
                OUTPUTS.write("stdout", chunk.decode(errors="replace"))
        self.user_ns["_exit_code"] = process.returncode

    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for an event loop, and needs none."""

    def ask_exit(self) -> None:
        raise SystemExit


_STDOUT, _STDERR = _Stream("stdout", 1), _Stream("stderr", 2)


def _print_warning(message: Any, category: Any, *args: Any, **kwargs: Any) -> None:
    """On stdout, because stderr in a test cell means that the test failed."""
    OUTPUTS.write("stdout", f"{category.__name__}: {message}\n")


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    shell = Shell.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)
    shell.display_formatter.active_types = shell.display_formatter.format_types  # type: ignore[union-attr]
    return shell


def import_quietly(modules: list[str]) -> None:
    for module in modules:
        with contextlib.suppress(Exception):  # the cell that imports it will report that
            __import__(module)
