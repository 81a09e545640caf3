"""Telling a student who reached outside from an assignment that has to.

If the master's own solution is denied a file, a variable or the network, then right answers would
be marked wrong. Grading stops instead.
"""

import re
import threading
from dataclasses import dataclass, field
from pathlib import Path

from logitlab.course import cells
from logitlab.course.settings_file import SETTINGS_FILE
from logitlab.errors import UserError
from logitlab.grading.one import Graded
from logitlab.grading.plan import Plan
from logitlab.grading.pool import Workers
from logitlab.running.launch import UNCONFINED_FLAG

_DENIED = re.compile(
    r"Permission denied|not permitted|\benviron\[.*\nKeyError"
    r"|gaierror|name resolution|Network is unreachable|Connection refused",
    re.DOTALL,
)


@dataclass
class Canary:
    workers: Workers
    plan: Plan
    masters: Path
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _denial: str | None = None

    def check(self, graded: Graded) -> None:
        """The master is run only when a submission was denied something, and then only once."""
        if not _denial(graded):
            return
        with self._lock:
            if self._denial is None:
                self._denial = _denial(self.workers.grade(self.plan, "master", self.masters))
        if self._denial:
            raise UserError(
                f"The master's own solution is denied something that it needs, in {self._denial}\n"
                f"Put data beside the master, or list its folder or variable under [access] in "
                f"{SETTINGS_FILE}. Only {UNCONFINED_FLAG} opens the network."
            )


def _denial(graded: Graded) -> str:
    for notebook in graded.notebooks.values():
        for number, cell in enumerate(notebook["cells"], 1):
            for output in cell.get("outputs", []):
                if _DENIED.search("\n".join(output.get("traceback", []))):
                    return f"{cells.label(cell, number)}: {output['ename']}: {output['evalue']}"
    return ""
