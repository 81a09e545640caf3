"""The verdict on a typed formula, as a report."""

import hashlib

from labkit import formulas
from labkit.calling import Outcome
from labkit.compare import SameFormula
from labkit.report import PartMark, Report, Verdict

_VERDICTS = {
    "right": Verdict.RIGHT,
    "wrong": Verdict.WRONG,
    "unreadable": Verdict.UNREADABLE,
    "blank": Verdict.NOT_ATTEMPTED,
}
_CONTEXT = 36  # characters on each side of the place pointed at


def judge_formula(name: str, compare: SameFormula, outcome: Outcome) -> Report:
    answer = outcome.value
    if not isinstance(answer, str):
        problem = outcome.error or f'Type the formula as a string: `{name} = r"..."`.'
        return Report(name, Verdict.UNREADABLE, [PartMark("formula", 1.0, 0.0)], problem)
    found = formulas.judge(compare.question, answer)
    verdict = _VERDICTS[found.outcome]
    marks = [PartMark("formula", 1.0, float(verdict == Verdict.RIGHT))]
    if verdict in (Verdict.RIGHT, Verdict.NOT_ATTEMPTED):
        has_more_to_say = verdict == Verdict.RIGHT and found.message != "Right."
        notes = [found.message] if has_more_to_say else []
        return Report(name, verdict, marks, notes=notes, typeset=found.latex)
    return Report(
        name,
        verdict,
        marks,
        problem=found.message,
        where="" if found.position is None else _pointing(answer, found.position),
        mistake=found.mistake,
        hint=found.hint,
        typeset=found.latex,
        signature=hashlib.sha256(
            (found.latex or found.message).encode(errors="replace")
        ).hexdigest()[:12],
    )


def _pointing(answer: str, position: int) -> str:
    # Control characters stand for backslashes that Python ate, in a string without its `r`.
    shown = "".join(letter if letter.isprintable() else " " for letter in answer)
    start = max(0, position - _CONTEXT)
    return f"{shown[start : position + _CONTEXT]}\n{' ' * (position - start)}^"
