"""The terminal. What students wrote is shown as text, never as markup or control codes."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

console = Console(markup=False, highlight=False, emoji=False)


def say(text: str = "", style: str = "") -> None:
    console.print(_printable(text), style=style, soft_wrap=True)


def table(columns: Sequence[str], rows: Iterable[Sequence[object]], numeric: str = "") -> None:
    """`numeric` lists the columns to align right, with commas between them."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in columns:
        grid.add_column(
            name, justify="right" if name in numeric.split(",") else "left", overflow="fold"
        )
    grid.columns[0].no_wrap = True
    for row in rows:
        grid.add_row(*(_printable(str(item)) for item in row))
    console.print(grid)


def near(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)
