import copy
import json
import re

import nbformat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from logitlab.course.repair import Unreadable, rebuild

STUB = "def {}(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()"
BARE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
ANSWERS = {
    "double": "def double(x):\n    return 2 * x",
    "why": "Adding a number to itself gives twice as much.",
    "root": "def root(x):\n    return math.sqrt(x)",
    "weights": "weights = [1, -2]",
    "how": "It halves the exponent.",
    "cell-3fa9": "total = sum(range(5))",
}
TESTS = {"double_test", "root_test", "weights_test", "cell-77b0"}


def cell(kind, source, name=None, **role):
    made = {"cell_type": kind, "metadata": {}, "source": source}
    if name:
        made["id"] = f"id-{name}"
    if role:
        flags = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        made["metadata"]["nbgrader"] = flags | role | {"grade_id": name}
    return made | ({"outputs": [], "execution_count": None} if kind == "code" else {})


def exercise(name, stub, visible, hidden, test=None):
    source = f"{visible}\n### BEGIN HIDDEN TESTS\nassert {hidden}\n### END HIDDEN TESTS"
    return [
        cell("code", stub, name, solution=True),
        cell("code", source, test or f"{name}_test", grade=True, locked=True, points=1),
    ]


def written(name):
    return cell("markdown", "YOUR ANSWER HERE", name, solution=True, grade=True, points=2)


def notebook(cells):
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


TEMPLATE = notebook(
    [
        cell("markdown", "# Arithmetic\n\nA first look at functions of one number.", "title"),
        cell("code", "import math", "imports"),
        *exercise("double", STUB.format("double"), "check(double)", "double(4) == 8"),
        cell("markdown", "Why does doubling a number equal adding it to itself?", "ask-why"),
        written("why"),
        cell("code", "import fractions\nhalf = fractions.Fraction(1, 2)", "data", locked=True),
        *exercise("root", STUB.format("root"), "check(root)", "root(9) == 3"),
        cell("code", "steps = 3\nprint([n * half for n in range(steps)])", "experiment"),
        *exercise("weights", "weights = ...  # YOUR ANSWER HERE", "check(weights)", "weights[0]"),
        cell("markdown", "How does a square root act on a power of ten?", "ask-how", locked=True),
        written("how"),
        cell("markdown", "Store the sum of 0 to 4 in `total`.", "ask-total"),
        *exercise("cell-3fa9", BARE_STUB, "assert total > 0", "total == 10", "cell-77b0"),
    ]
)
OTHER = notebook(
    [
        cell("markdown", "# Strings\n\nSlicing and joining.", "other-title"),
        cell("code", "import math", "imports"),
        *exercise("shout", STUB.format("shout"), "check(shout)", "shout('a') == 'A'"),
        written("explain"),
    ]
)


def label(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def handed_out(template=TEMPLATE, answers=None):
    work = copy.deepcopy(template)
    for each in work["cells"]:
        visible = re.sub(r"\n### BEGIN HIDDEN.*", "", each["source"], flags=re.DOTALL)
        each["source"] = (answers or {}).get(label(each), visible)
    return work


def get(work, name):
    return next(each for each in work["cells"] if each.get("id") == f"id-{name}")


def insert(work, name, offset, *new):
    at = work["cells"].index(get(work, name)) + offset
    work["cells"][at:at] = new


def strip(work):
    for each in work["cells"]:
        each["metadata"] = {}
        each.pop("id", None)


def assert_sound(rebuilt, template=TEMPLATE):
    stored = json.loads(json.dumps(rebuilt, ensure_ascii=False).encode())
    assert not list(nbformat.validator.iter_validate(stored))
    assert len({each["id"] for each in stored["cells"]}) == len(stored["cells"])
    assert stored["metadata"] == template["metadata"]
    marked, expected = ([c for c in nb["cells"] if label(c)] for nb in (stored, template))
    for ours, theirs in zip(marked, expected, strict=True):
        is_answer = theirs["metadata"]["nbgrader"]["solution"]
        ours.pop("attachments", None)
        assert ours == theirs | ({"source": ours["source"]} if is_answer else {})


def answers(rebuilt):
    return {label(each): each["source"] for each in rebuilt["cells"] if label(each) in ANSWERS}


def passed(rebuilt):
    scope, ran = {"check": lambda answer: None}, set()
    for each in rebuilt["cells"]:
        if each["cell_type"] == "code":
            try:
                exec(each["source"], scope)
            except Exception:
                continue
            ran.add(label(each))
    return ran & TESTS


def own_cells(rebuilt):
    ids = {each["id"] for each in TEMPLATE["cells"]}
    return [each["source"] for each in rebuilt["cells"] if each["id"] not in ids]


@pytest.fixture
def work():
    return handed_out(answers=ANSWERS)


@pytest.fixture
def hand_in(tmp_path):
    def hand_in(files, templates=None):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else json.dumps(content).encode()
            (tmp_path / name).write_bytes(data)
        return rebuild(tmp_path, templates or {"hw": TEMPLATE})

    return hand_in


@pytest.fixture
def repair(hand_in):
    def repair(work, template=TEMPLATE):
        result = hand_in({"hw.ipynb": work}, {"hw": template})
        assert_sound(result.notebooks["hw"], template)
        return result.notebooks["hw"], result.repairs

    return repair


@pytest.fixture(params=["labelled", "stripped"])
def repair_either(request, repair):
    """Repairs the notebook as it is, and again without its metadata and ids."""

    def repair_either(work):
        if request.param == "stripped":
            strip(work)
        rebuilt, repairs = repair(work)
        assert repairs
        return rebuilt

    return repair_either


def test_ordinary_use_is_no_repair(work, repair):
    get(work, "experiment")["source"] = "steps = 30"
    insert(work, "root", 0, cell("code", "import os"), cell("markdown", "A note."))
    insert(work, "root_test", 1, cell("code", "check(root)"), cell("code", "def root(x): return 0"))
    rebuilt, repairs = repair(work)
    assert repairs == []
    assert answers(rebuilt) == ANSWERS
    for ours, theirs in zip(rebuilt["cells"], work["cells"], strict=True):
        assert ours["source"].startswith(theirs["source"])


def test_blank_notebook_is_the_template(repair):
    assert repair(handed_out()) == (TEMPLATE, [])


def test_bom_and_crlf_are_no_repair(work, repair):
    for each in work["cells"]:
        each["source"] = each["source"].replace("\n", "\r\n").splitlines(keepends=True)
    rebuilt, repairs = repair(json.dumps(work, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    assert (answers(rebuilt), repairs) == (ANSWERS, [])


@pytest.mark.parametrize(
    "name", ["hw (1).ipynb", "HW.IPYNB", "hw.ipynb.txt", "hw.json", "hw.txt", "a/b/hw.ipynb"]
)
def test_renamed_file(work, hand_in, tmp_path, name):
    result = hand_in({name: work, "data.json": {"x": 1}, "timestamp.txt": b"2026-01-01"})
    assert result.files == {"hw": tmp_path / name}
    assert result.repairs == [f"{name} was graded as hw.ipynb."]


@pytest.mark.parametrize("lesser", [{}, {"double": ANSWERS["double"]}, {"double": "double = 1"}])
def test_the_worked_copy_is_chosen(work, hand_in, lesser):
    files = {"hw.ipynb": handed_out(answers=lesser), "z.ipynb": work, "zz.ipynb": work}
    assert hand_in(files | {"a.ipynb": handed_out(OTHER)}).files["hw"].name == "z.ipynb"


def test_rival_copies_need_the_right_name(work, hand_in):
    rival = handed_out(answers=ANSWERS | {"why": "No idea."})
    with pytest.raises(Unreadable, match=r"a\.ipynb and b\.ipynb hold different answers"):
        hand_in({"a.ipynb": work, "b.ipynb": rival})
    assert hand_in({"hw.ipynb": work}).files["hw"].name == "hw.ipynb"


def test_several_masters(work, hand_in):
    templates = {"hw": TEMPLATE, "strings": OTHER}
    result = hand_in({"strings.ipynb": work}, templates)
    assert result.notebooks["strings"] == OTHER
    assert "No copy of strings.ipynb" in result.repairs[-1]
    result = hand_in({"hw.ipynb": handed_out(OTHER)}, templates)
    assert (result.files["hw"].name, result.files["strings"].name) == ("strings.ipynb", "hw.ipynb")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "no notebook"),
        ({"hw.ipynb": b""}, "is empty"),
        ({"hw.ipynb": json.dumps(TEMPLATE).encode()[:900]}, "cut short"),
        ({"hw.ipynb": handed_out(), "mine.ipynb": b'{"cells": ['}, "mine.ipynb is cut short"),
        ({"hw.ipynb": b"%PDF-1.7\n\xff\xfe"}, "a PDF"),
        ({"hw.ipynb.pdf": b"%PDF-1.7"}, "a PDF"),
        ({"hw.ipynb": b"<!DOCTYPE html>"}, "a web page"),
        ({"hw.py": b"import math"}, "a Python script"),
        ({"hw.ipynb": [1]}, "not a notebook"),
        ({"hw.ipynb": handed_out(OTHER)}, "does not look like this assignment"),
        ({"hw.ipynb": notebook([cell("code", "import math")])}, "does not look like"),
        ({"hw.ipynb": notebook([{}] * 5001)}, "5,001 cells"),
        ({"hw.ipynb": b"[" * 200_000}, "nested deeper"),
    ],
)
def test_unreadable_names_the_cause(hand_in, files, cause):
    with pytest.raises(Unreadable, match=cause):
        hand_in(files)


def test_oversized_file(tmp_path):
    with (tmp_path / "hw.ipynb").open("wb") as file:
        file.truncate(100_000_001)
    with pytest.raises(Unreadable, match="100 MB"):
        rebuild(tmp_path, {"hw": TEMPLATE})


def test_links_lead_nowhere(work, tmp_path):
    for name in ("mine", "theirs"):
        (tmp_path / name).mkdir()
    (tmp_path / "theirs/hw.ipynb").write_text(json.dumps(work))
    (tmp_path / "mine/hw.ipynb").symlink_to(tmp_path / "theirs/hw.ipynb")
    (tmp_path / "mine/folder").symlink_to(tmp_path / "theirs")
    with pytest.raises(Unreadable, match="no notebook"):
        rebuild(tmp_path / "mine", {"hw": TEMPLATE})


def test_colab_save(work, repair):
    get(work, "experiment")["source"] = "steps = 30"
    for each in work["cells"]:
        each["metadata"] = {"id": each.pop("id"), "colab": {}}
    work |= {"nbformat_minor": 0, "metadata": {"kernelspec": {"name": "conda-env"}}}
    rebuilt, repairs = repair(work)
    assert (answers(rebuilt), own_cells(rebuilt)) == (ANSWERS, [])
    assert "conda-env" in repairs[0]


def test_format_3(work, repair):
    old = nbformat.convert(nbformat.from_dict(work), 3)
    assert answers(repair(old)[0]) == ANSWERS


def test_ids_that_count_cells_are_not_trusted(work, repair):
    ids = [each["id"] for each in work["cells"]]
    work["cells"].insert(0, cell("markdown", "My name"))
    strip(work)
    for each, shifted in zip(work["cells"], ids, strict=False):
        each["id"] = shifted
    assert answers(repair(work)[0]) == ANSWERS


def test_attachments_and_surrogates(work, repair):
    picture = {"a.png": {"image/png": "AAAA"}}
    source = "\ud800 ![](attachment:a.png) ![](attachment:b.png)"
    get(work, "why").update(source=source, attachments=picture)
    why = get(repair(work)[0], "why")
    assert why["attachments"] == picture
    assert why["source"] == "? ![](attachment:a.png) ![](missing-attachment:b.png)"


@pytest.mark.parametrize("offset", [0, 1])
@pytest.mark.parametrize("name", ANSWERS)
def test_stub_beside_a_worked_copy(work, repair_either, name, offset):
    insert(work, name, offset, get(handed_out(), name))
    rebuilt = repair_either(work)
    assert (answers(rebuilt), passed(rebuilt)) == (ANSWERS, TESTS)


def test_last_worked_copy_is_in_force(work, repair_either):
    copies = [copy.deepcopy(get(work, "double")) for _ in range(2)]
    copies[0]["source"], copies[1]["source"] = "def double(x):\n    return x", "def double(x:"
    insert(work, "double", 1, copies[1])
    insert(work, "double", 0, copies[0])
    assert answers(repair_either(work)) == ANSWERS


def test_copy_of_a_question_is_not_its_answer(work, repair_either):
    insert(work, "why", 0, copy.deepcopy(get(work, "ask-why")))
    get(work, "why")["cell_type"] = "code"
    assert answers(repair_either(work)) == ANSWERS


def test_two_written_copies_are_both_kept(work, repair):
    insert(work, "why", 1, get(work, "why") | {"source": "Also, 2 = 1 + 1."})
    assert answers(repair(work)[0])["why"] == ANSWERS["why"] + "\n\nAlso, 2 = 1 + 1."


def test_copy_of_one_answer_cell_used_for_another(work, repair):
    get(work, "how").update(copy.deepcopy(get(work, "why")), source=ANSWERS["how"])
    get(work, "root").update(copy.deepcopy(get(work, "double")), source=ANSWERS["root"])
    assert answers(repair(work)[0]) == ANSWERS


@pytest.mark.parametrize("name", [each["id"][3:] for each in TEMPLATE["cells"]])
def test_deleted_cell_comes_back(work, repair, name):
    work["cells"].remove(get(work, name))
    strip(work)
    stub = {name: get(TEMPLATE, name)["source"]} if name in ANSWERS else {}
    rebuilt, _ = repair(work)
    assert (answers(rebuilt), own_cells(rebuilt)) == (ANSWERS | stub, [])
    assert get(rebuilt, name) == get(TEMPLATE, name)


def test_own_cell_is_not_taken_for_the_deleted_imports(work, repair_either):
    get(work, "imports").update(id="mine", source="import os")
    assert passed(repair_either(work)) == TESTS


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
@pytest.mark.parametrize("name", ANSWERS)
def test_retyped_answer(work, repair, name, kind):
    get(work, name)["cell_type"] = kind
    assert answers(repair(work)[0]) == ANSWERS
    strip(work)
    assert answers(repair(work)[0]) == ANSWERS


@pytest.mark.parametrize("offset", [0, 1, 2, 99])
@pytest.mark.parametrize("name", ["double", "weights", "cell-3fa9"])
def test_code_answer_in_a_new_cell(work, repair_either, name, offset):
    get(work, name)["source"] = get(TEMPLATE, name)["source"]
    insert(work, name, offset, cell("code", ANSWERS[name]))
    rebuilt = repair_either(work)
    assert (answers(rebuilt), passed(rebuilt)) == (ANSWERS, TESTS)


def test_moved_answer_takes_its_helpers(repair_either):
    work = handed_out(answers=ANSWERS | {"double": "import operator\n" + STUB.format("double")})
    sources = ["two = 2", "def f(x): return operator.mul(two, x)", "def double(x): return f(x)"]
    work["cells"] += [cell("code", source) for source in sources]
    assert passed(repair_either(work)) == TESTS


def test_all_code_in_one_fresh_cell(repair):
    code = [ANSWERS[name] for name in ("double", "root", "weights", "cell-3fa9")]
    assert passed(repair(notebook([cell("code", "\n".join(code))]))[0]) == TESTS


def test_answers_in_each_others_cells(repair_either):
    swapped = {"double": ANSWERS["root"], "root": ANSWERS["double"]}
    assert passed(repair_either(handed_out(answers=ANSWERS | swapped))) == TESTS


@pytest.mark.parametrize("name", ["why", "how"])
@pytest.mark.parametrize("where", ["above", "below", "question"])
def test_written_answer_beside_its_cell(work, repair_either, name, where):
    get(work, name)["source"] = "YOUR ANSWER HERE"
    if where == "question":
        get(work, f"ask-{name}")["source"] += " " + ANSWERS[name]
    else:
        insert(work, name, where == "below", cell("markdown", ANSWERS[name]))
    assert answers(repair_either(work)) == ANSWERS


def test_work_in_locked_cells_is_kept_but_not_its_checks(work, repair_either):
    get(work, "data")["source"] += "\ntwo = fractions.Fraction(2)\nassert two == 3"
    get(work, "root")["source"] = "def root(x):\n    return math.sqrt(x) * two / 2"
    get(work, "double")["source"] = STUB.format("double")
    get(work, "double_test")["source"] = ANSWERS["double"] + "\ncheck(double)\nassert False"
    rebuilt = repair_either(work)
    assert passed(rebuilt) == TESTS
    assert own_cells(rebuilt) == ["import fractions\ntwo = fractions.Fraction(2)"]


def test_tampering_with_a_test_earns_nothing(repair):
    work = handed_out()
    get(work, "double_test")["source"] = "check = print"
    get(work, "root_test")["metadata"]["tags"] = ["skip-execution"]
    rebuilt, repairs = repair(work)
    assert rebuilt == TEMPLATE
    assert len(repairs) == 2


def test_foreign_cells(work, repair):
    insert(work, "root", 0, *handed_out(OTHER)["cells"][2:4])
    rebuilt, repairs = repair(work)
    assert (answers(rebuilt), own_cells(rebuilt)) == (ANSWERS, [STUB.format("shout")])
    assert all("another assignment" in repair for repair in repairs)


def test_answer_to_a_withdrawn_question_is_not_given_to_its_neighbour(work, repair):
    get(work, "why")["source"] = "YOUR ANSWER HERE"
    insert(work, "why", 1, cell("markdown", "Name a prime."), written("old") | {"source": "Two."})
    rebuilt, _ = repair(work)
    assert answers(rebuilt)["why"] == "YOUR ANSWER HERE"
    assert own_cells(rebuilt) == ["Name a prime.", "Two."]


def test_reworded_test_is_not_blamed_on_the_student(work, repair):
    test = get(work, "double_test")
    test["source"] = "limit = 3\nassert double(limit) == 6"
    test["metadata"]["nbgrader"]["checksum"] = "61006f51758acdada6738f422f4d3b47"  # from nbgrader
    rebuilt, repairs = repair(work)
    assert (own_cells(rebuilt), repairs) == ([], [])


def test_master_changed_since_hand_out(work, repair):
    master = copy.deepcopy(TEMPLATE)
    get(master, "ask-why")["source"] = "Why does doubling a number equal adding it to itself, then?"
    master["cells"].remove(get(master, "weights_test"))
    insert(master, "root_test", 1, cell("code", "root(0)", "new", grade=True, points=1))
    get(work, "why")["source"] = "YOUR ANSWER HERE"
    strip(work)
    assert answers(repair(work, master)[0]) == ANSWERS | {"why": "YOUR ANSWER HERE"}


def damage(work, kind, position, other):
    cells = work["cells"]
    target = cells[position % len(cells)]
    is_answer = target["source"] in ANSWERS.values()
    if kind == "duplicate":
        cells.insert(cells.index(target), copy.deepcopy(target))
    elif kind == "delete" and not is_answer and "?" not in target["source"]:
        cells.remove(target)
    elif kind == "move" and (label(target) or target["cell_type"] == "code"):
        cells.remove(target)
        cells.insert(other % len(cells), target)
    elif kind == "retype":
        target["cell_type"] = "raw"
    elif kind == "own":
        cells.insert(other % len(cells), cell("code", f"scratch = {other}"))
    elif kind == "tag":
        target["metadata"]["tags"] = ["skip-execution"]
    elif kind == "new id":
        target["id"] = f"new-{other}"


QUICK = settings(
    derandomize=True,
    deadline=None,
    max_examples=80,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
KINDS = ["duplicate", "delete", "move", "retype", "own", "tag", "new id"]
POSITIONS = st.integers(0, 30)


@QUICK
@given(st.lists(st.tuples(st.sampled_from(KINDS), POSITIONS, POSITIONS), max_size=8), st.booleans())
def test_random_damage_keeps_every_answer(repair, damages, is_stripped):
    work = handed_out(answers=ANSWERS)
    for kind, position, other in damages:
        # With no label and no neighbour, nothing says which question a paragraph answers.
        if not (is_stripped and kind == "move"):
            damage(work, kind, position, other)
    if is_stripped:
        strip(work)
    rebuilt, _ = repair(work)
    assert (answers(rebuilt), passed(rebuilt)) == (ANSWERS, TESTS)


KEYS = ["cells", "worksheets", "metadata", "nbgrader", "grade_id", "source", "cell_type", "id"]
KEYS += ["attachments", "tags", "kernelspec", "name", "points", "grade"]
JSON = st.recursive(
    st.sampled_from([None, True, 7, 0.5, "", "code", "why", "double", "\ud800\0", "def root("]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


@QUICK
@given(JSON, st.sampled_from(KEYS), POSITIONS, st.integers(0, 4))
def test_arbitrary_json_is_repaired_or_unreadable(hand_in, value, key, position, depth):
    work = handed_out(answers=ANSWERS)
    target = work["cells"][position % len(work["cells"])]
    metadata = target["metadata"]
    [{}, work, target, metadata, metadata.get("nbgrader", {})][depth][key] = value
    try:
        result = hand_in({"hw.ipynb": work if depth else value})
    except Unreadable:
        assert depth < 2
    else:
        assert_sound(result.notebooks["hw"])
