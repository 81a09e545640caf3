"""Rebuilds what a student handed in against the current master, and says what that took.

`choosing` picks a file for each master, and `reading` turns it into cells. A `Draft` then pairs
those with the master's cells: `matching` finds each one, `restoring` undoes edits to locked cells,
`code_answers` and `written_answers` find work that strayed, and `assembling` writes the notebook.
"""

from logitlab.course.repair.choosing import Rebuilt, rebuild
from logitlab.course.repair.reading import Unreadable

__all__ = ["Rebuilt", "Unreadable", "rebuild"]
