"""The score of a plain test cell: nbgrader's rule, less the cases where it rewards a failure."""

import re

from logitlab.running.outputs import Output

_WRAPPED = re.compile(r"(?:np\.\w+|tensor|array)\(\[*([^,()\[\]]*)\]*(?:, *\w+=.*)?\)")


def score_of(outputs: list[Output], points: float) -> float:
    """The first decisive output wins: an error or stderr gives 0, and a number gives itself."""
    for output in outputs:
        if output["output_type"] == "error" or output.get("name") == "stderr":
            return 0.0
        if output["output_type"] == "execute_result":
            return _partial_credit(output["data"].get("text/plain", "").strip(), points)
    return points


def _partial_credit(text: str, points: float) -> float:
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1].strip()
    if text in ("False", "np.False_"):
        return 0.0
    try:
        value = float(text)
    except ValueError:
        return points
    return min(value, points) if value >= 0 else 0.0
