"""The course's own questions, against model-labelled answers and against what their text says."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from courses import ROOT, master

from labkit.formulas import judge
from logitlab.course.master import read_notebook
from logitlab.declare import Formula

MASTERS = sorted(ROOT.glob("source/*/*.ipynb"))
SETS = sorted(Path(__file__).with_name("model_labelled").glob("*.jsonl"))


@cache
def questions():
    return {
        name: exercise.question(loaded.reference, np.random.default_rng(0))
        for loaded in (master(path.parent.name) for path in MASTERS)
        for name, exercise in loaded.exercises.items()
        if isinstance(exercise, Formula)
    }


def prompts():
    """Each question, with the text that stands just above its answer cell."""
    for path in MASTERS:
        text = ""
        for cell in read_notebook(path)["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if cell["cell_type"] == "markdown":
                text = "".join(cell["source"])
            elif name in questions():
                yield name, text


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_every_answer_is_marked_as_it_was_labelled(path):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert {case["question"] for case in cases} == questions().keys()
    for case in cases:
        verdict = judge(questions()[case["question"]], case["answer"])
        assert verdict.outcome == case["label"], case
        assert verdict.outcome == "wrong" or not verdict.broken_step, case
        assert r"\ldots" not in verdict.latex, case


def test_the_examples_in_a_question_can_be_read_and_earn_nothing():
    examples = [(q, text) for q, prompt in prompts() for text in re.findall('`r"(.+?)"`', prompt)]
    assert examples
    for question, example in examples:
        assert judge(questions()[question], example).outcome == "wrong", example


def test_the_symbols_that_a_question_offers_are_known():
    offers = [
        (question, symbol)
        for question, prompt in prompts()
        for sentence in re.findall(r"(?:may use|Use|in terms of) (`.*?)\.(?:\s|$)", prompt)
        for symbol in re.findall(r"`([A-Za-z](?:_\w|_\{\w+\})?|\\tilde\{w\}|\\lambda)`", sentence)
        if symbol not in ("I", "v")  # I alone has no size, and v is any vector in diag(v)
    ]
    assert offers
    for question, symbol in offers:
        assert judge(questions()[question], symbol).outcome == "wrong", (question, symbol)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("likelihood_formula", r"\prod_n \begin{cases} p_n & y_n = 1 \\ 1-p_n & else \end{cases}"),
        ("likelihood_formula", "np.prod(np.where(y == 1, p, 1 - p))"),
        ("loss_formula", r"-\log \prod_n p_n^{y_n} (1 - p_n)^{1 - y_n}"),
        ("signed_loss_formula", r"-\sum_n \log \sigma(m_n)"),
        ("signed_loss_formula", "-F.logsigmoid(m).sum()"),
    ],
)
def test_restating_the_question_earns_nothing(question, answer):
    assert judge(questions()[question], answer).mistake == "forbidden"


@pytest.mark.parametrize("answer", [r"w^T x + b = w^T x - \theta, b = -\theta", r"-\theta = b"])
def test_the_bias_may_be_solved_for(answer):
    assert judge(questions()["bias_formula"], answer).message == "Right."
