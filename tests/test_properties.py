"""Properties of plain data, comparison, inputs and rendering."""

import numpy as np
from bs4 import BeautifulSoup
from courses import ASSIGNMENT, master
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from labkit import plain
from labkit.calling import Outcome
from labkit.compare import Close
from labkit.judge import judge
from labkit.render import as_html
from labkit.report import Example, Report, Verdict
from logitlab.declare import Inputs, Labels, Normal
from logitlab.declare.freeze import freeze
from logitlab.grading.scores import score_of
from logitlab.running.outputs import result

quick = settings(derandomize=True, deadline=None, max_examples=60, database=None)
numeric = arrays.arrays(
    st.sampled_from(["bool", "int32", "int64", "float32", "float64"]),
    arrays.array_shapes(min_dims=0, min_side=0, max_side=4),
)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary() | numeric,
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner, max_size=3)
    ),
    max_leaves=8,
)
FROZEN = [
    freeze(exercise, master(ASSIGNMENT).reference, "properties")
    for exercise in master(ASSIGNMENT).exercises.values()
]


@quick
@given(anything)
def test_a_value_survives_the_trip_to_the_judge(value):
    sent = plain.dumps(plain.to_plain(value))
    assert plain.dumps(plain.loads(sent)) == sent


@quick
@given(anything)
def test_one_value_for_every_input_is_judged_and_never_earns_more_than_half(value):
    outcome = Outcome(plain.to_plain(value))
    for exercise in FROZEN:
        report = judge(exercise, [[outcome] * len(part.cases) for part in exercise.parts])
        assert report.share <= 0.5
        assert as_html(report)


@quick
@given(arrays.arrays(float, arrays.array_shapes(), elements=st.floats(-1e6, 1e6)), st.data())
def test_rounding_passes_and_one_wrong_entry_or_a_broadcast_fails(expected, data):
    assert Close().mismatch((expected * (1 + 1e-9)).tolist(), expected) is None
    wrong = expected.copy()
    wrong.flat[data.draw(st.integers(0, wrong.size - 1))] += 10
    assert Close().mismatch(wrong, expected).credit == 0
    assert Close().mismatch(np.stack([expected, expected]), expected).credit == 0


@quick
@given(st.integers(0, 2**32))
def test_dimensions_differ_and_agree_between_inputs(seed):
    inputs = Inputs(data=Normal("N D"), labels=Labels("N", classes="K"), w=Normal("D K"))
    for drawn, _ in inputs.draw(np.random.default_rng(seed), None):
        (n, d), (rows, k) = drawn["data"].shape, drawn["w"].shape
        assert (len({n, d, k}), rows, drawn["labels"].shape) == (3, d, (n,))
        assert len(set(drawn["labels"])) == min(n, k)


@quick
@given(
    st.lists(st.sampled_from(["<script>", "</pre>", "`", "<img src=x>", "&", '"', "a"])).map(
        "".join
    )
)
def test_a_students_text_stays_text_in_a_report(text):
    example = Example({text: text}, text, text)
    report = Report(text, Verdict.WRONG, [], text, text, example, text, text, [text], text)
    tags = {tag.name for tag in BeautifulSoup(as_html(report), "html.parser").find_all()}
    assert tags <= {"div", "strong", "code", "pre", "span"}


@quick
@given(st.floats(), st.sampled_from(["{}", "np.float64({})", "tensor({}, dtype=torch.float64)"]))
def test_partial_credit_stays_between_nothing_and_everything(value, spelling):
    expected = min(value, 3) if value >= 0 else 0
    assert score_of([result(spelling.format(value))], 3) == expected
