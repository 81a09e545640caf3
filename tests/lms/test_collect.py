import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lms.classroom import LAB, MASTER, Classroom, zipped
from logitlab.course.gradebook import open_gradebook
from logitlab.errors import UserError
from logitlab.files import write_atomically
from logitlab.lms import inbox, unpacking
from logitlab.lms.collect import collect, collect_exchange
from logitlab.lms.ledger import Fate
from logitlab.lms.senders import sender

AT = "2025-09-20 22:35:00+00:00"
LAYOUTS = {
    "canvas": ("aone_101_9001_my work.ipynb", "101", "aone", "aone_101_9001_feedback.html"),
    "canvas, late": ("a_b_LATE_101_9_x_1_2.ipynb", "101", "a_b", "a_b_LATE_101_9_feedback.html"),
    "canvas, anonymous": ("LATE_anon_12345_9_x.ipynb", "anon-12345", "", "LATE_anon_12345_9_f"),
    "moodle": ("Á One_7_assignsubmission_file/x.ipynb", "moodle-7", "Á One", "Á One_7_assignsub"),
    "moodle, flat": ("A One_7_assignsubmission_file_x.ipynb", "moodle-7", "A One", "A One_7_"),
    "moodle, blind": ("Participant_7_assignsubmission_file_/x.ipynb", "moodle-7", "", "Partic"),
    "blackboard": ("Lab_1_s01_attempt_2025-09-20-22-35-00_x.ipynb", "s01", "", "s01/feedback.html"),
    "brightspace": ("31-5 - A One - Sep 20, 2025 1035 PM/x.ipynb", "31", "A One", "31-5 - A One"),
    "brightspace, flat": ("31-5 - A-B - Sep 20, 2025 935 AM - x.ipynb", "31", "A-B", "31-5 - A-B"),
    "loose": ("007.ipynb", "007", "", "007/feedback.html"),
    "one folder each": ("student-01/x.ipynb", "student-01", "", "student-01/"),
    "submitted": (f"submitted/student-01/{LAB}/{MASTER}", "student-01", "", "student-01/"),
}


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_needs_no_configuration(room, layout, unpacked):
    path, student, name, returned = LAYOUTS[layout]
    files = {path: "work", f"__MACOSX/._{Path(path).name}": "", ".DS_Store": ""}
    if unpacked:
        for file, content in files.items():
            write_atomically(room.folder / "in" / file, content)
        collected = collect(room.course, LAB, room.folder / "in")
    else:
        collected = room.collect(files)
    assert collected.new == [student]
    assert room.work()[student][MASTER] == "work"
    assert sorted(file.source for file in collected.files) == sorted(files)
    who = sender(room.course, LAB, student)
    assert (who.name, who.marked_late) == (name, "LATE" in path)
    assert who.feedback_name().startswith(returned)

    before = snapshot(room.root / "submitted")
    assert room.collect(files).unchanged == [student]
    assert snapshot(room.root / "submitted") == before


@pytest.mark.parametrize(
    "paths",
    [
        ["class/a.ipynb", "class/b.ipynb", "class/roster.csv"],
        ["class/a/x.ipynb", "class/b/deep/y.ipynb"],
        ["a/lab_1_2_final.ipynb", "b/lab_1_2_final.ipynb"],
        [f"a/{LAB}/{MASTER}", "a/02-next/02-next.ipynb", f"b/{LAB}/{MASTER}", "c/02-next/x.ipynb"],
        ["a.ipynb", "b.pdf", "labkit/__init__.py", "practice.json"],
    ],
)
def test_plain_folders(room, paths):
    assert room.collect(dict.fromkeys(paths, "work")).students == ["a", "b"]
    assert room.work()["a"] == {MASTER: "work"}


def test_dates_in_plain_names_are_not_canvas_ids(room):
    collected = room.collect({"a_2025_10_20_x.ipynb": "", "b_2025_10_21_x.ipynb": ""})
    assert len(collected.students) == 2


def test_one_notebook_and_a_download_left_zipped_in_a_folder(room):
    assert collect(room.course, LAB, room.write("student-01.ipynb", "")).new == ["student-01"]
    download = room.write("in/submissions.zip", zipped({"a_1_5_x.ipynb": "", "a_2_6_x.ipynb": ""}))
    assert collect(room.course, LAB, download.parent).new == ["1", "2"]


def test_utf8_names_that_are_not_flagged(room):
    data = zipped({"XXne_7_assignsubmission_file/x.ipynb": ""}).replace(b"XX", "Ö".encode())
    collect(room.course, LAB, room.write("in.zip", data))
    assert sender(room.course, LAB, "moodle-7").name == "Öne"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a_1_50_x.ipynb", "a_1_100_x-1.ipynb"),
        ("a_1_50_x.ipynb", "a_LATE_1_100_other.ipynb"),
        ("L_s_attempt_2025-09-19-23-00-00_x.ipynb", "L_s_attempt_2025-09-20-22-35-00_y.ipynb"),
        ("3-5 - A - Sep 20, 2025 1135 AM/x.ipynb", "3-5 - A - Sep 20, 2025 105 PM/x.ipynb"),
        (
            f"s+{LAB}+2025-09-20 23:00:00.0 CET/x.ipynb",
            f"s+{LAB}+2025-09-20 22:00:00.0 UTC+r/x.ipynb",
        ),
    ],
)
def test_the_newer_upload_wins_in_any_order(tmp_path, old, new):
    first, second = {old: "old"}, {new: "new"}
    for number, downloads in enumerate([[second | first], [first, second], [second, first]]):
        room = Classroom(tmp_path / str(number))
        last = [room.collect(files) for files in downloads][-1]
        assert [files[MASTER] for files in room.work().values()] == ["new"]
        kept = [path.read_text() for path in room.root.glob("replaced/**/*.ipynb")]
        assert kept == (["old"] if number == 1 else [])
        assert [file.source for file in last.having(Fate.SUPERSEDED)] == [old] * (number != 1)


def test_moodle_downloads_are_ordered_by_their_dates_then_by_history(room):
    name = "A_7_assignsubmission_file/x.ipynb"
    room.collect({name: "first"})
    assert room.collect({name: "second"}).replaced == ["moodle-7"]
    room.collect({name: "first"})
    room.collect({name: "older"}, date=(2025, 9, 1, 0, 0, 0))
    assert room.work() == {"moodle-7": {MASTER: "second"}}


def test_a_repair_by_hand_survives_the_same_download(room):
    room.collect({"a.ipynb": "broken"})
    room.write(f"submitted/a/{LAB}/{MASTER}", "repaired")
    room.collect({"a.ipynb": "broken"})
    assert room.work()["a"] == {MASTER: "repaired"}


def test_a_file_that_stands_in_for_an_upload_keeps_its_sender(room):
    room.collect({"a_LATE_1_5_x.ipynb": "broken"})
    assert collect(room.course, LAB, room.write("1.ipynb", "repaired")).replaced == ["1"]
    room.collect({"a_LATE_1_5_x.ipynb": "broken"}, date=(2025, 12, 1, 0, 0, 0))
    who = sender(room.course, LAB, "1")
    assert (who.lms, who.marked_late, room.work()["1"]) == ("Canvas", True, {MASTER: "repaired"})
    assert room.collect({"a_LATE_1_6_x.ipynb": "newer"}).replaced == ["1"]


def test_a_damaged_copy_of_a_download_replaces_nothing(room):
    room.collect({"a_1_5_x.ipynb": "work"})
    data = bytearray((room.folder / "download.zip").read_bytes())
    data[data.index(b".ipynb") + 7] ^= 0xFF
    collected = collect(room.course, LAB, room.write("damaged.zip", bytes(data)))
    assert len(collected.having(Fate.SET_ASIDE)) == 1
    assert room.work() == {"1": {MASTER: "work"}}


def test_a_later_report_does_not_withdraw_the_notebook(room):
    early, late = (f"3-5 - A - Sep {day}, 2025 1035 PM" for day in (20, 21))
    collected = room.collect({f"{early}/x.ipynb": "work", f"{late}/report.pdf": ""})
    assert room.work() == {"3": {MASTER: "work", "timestamp.txt": AT}}
    assert len(collected.having(Fate.SET_ASIDE)) == 1


def test_several_notebooks_keep_their_names(room):
    room.write(f"source/{LAB}/part-2.ipynb", "{}")
    early, late = (f"3-5 - A - Sep {day}, 2025 1035 PM" for day in (19, 20))
    room.collect({f"{early}/{MASTER}": "1", f"{late}/part-2.ipynb": "2"})
    room.collect({"a_1_5_p-1.ipynb": "1", "a_1_6_p-2.ipynb": "2"})
    assert room.work() == {
        "1": {"p-1.ipynb": "1", "p-2.ipynb": "2"},
        "3": {MASTER: "1", "part-2.ipynb": "2", "timestamp.txt": AT},
    }


def test_blackboard_receipts_give_names_and_user_names(room):
    head = "Lab_1_s_01_attempt_2025-09-20-22-35-00"
    room.collect({f"{head}.txt": "Name: Student One (s_01)\r\n", f"{head}_x.ipynb": "work"})
    assert room.work() == {"s_01": {MASTER: "work", "timestamp.txt": AT}}
    assert sender(room.course, LAB, "s_01").name == "Student One"


def test_a_zipped_handout_is_unpacked_and_cannot_set_its_own_time(room):
    names = ["mine.ipynb", "labkit/__init__.py", "practice.json", "timestamp.txt", "data/d.csv"]
    names += [".ipynb_checkpoints/mine-checkpoint.ipynb", ".logitlab-sender.json"]
    room.collect({"a_1_5_all.zip": zipped({f"{LAB}/{name}": name for name in names})})
    assert room.work() == {"1": {MASTER: "mine.ipynb", "data/d.csv": "data/d.csv"}}


def test_bad_uploads_stop_nobody_and_still_get_a_folder(room, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 5000)
    link = zipfile.ZipInfo("x.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    deep = zipped({"x.ipynb": ""})
    for _ in range(4):
        deep = zipped({"inner.zip": deep})
    bad = [
        b"not a zip",
        zipped({"../../x.ipynb": "", "/x.ipynb": "", "C:\\x.ipynb": ""}),
        zipped({link: "../gradebook.db"}),
        zipped({"x.ipynb": "0" * 9000}),
        zipped({"x" * 300 + ".ipynb": "", "y" * 300 + ".ipynb": ""}),
        deep,
    ]
    files = {f"s{n}_{n}_9_x.zip": data for n, data in enumerate(bad, 1)}
    collected = room.collect(files | {"g_7_9_x.ipynb": "good", "p_8_9_x.pdf": "", "../z.ipynb": ""})
    assert room.work() == {n: {} for n in "123456"} | {"7": {MASTER: "good"}, "8": {"x.pdf": ""}}
    assert {file.student for file in collected.having(Fate.SET_ASIDE)} == {"", *"123456"}


def test_links_in_a_folder_are_not_followed(room):
    folder = room.write("in/a.ipynb", "work").parent
    (folder / "b.ipynb").symlink_to(room.root / "source" / LAB / MASTER)
    collect(room.course, LAB, folder)
    assert room.work() == {"a": {MASTER: "work"}, "b": {}}


def test_inboxes_that_are_refused(room, monkeypatch):
    for files in ({}, {"notes.txt": ""}, {"s+02-next+2025-09-20 22:00:00 UTC/x.ipynb": ""}):
        with pytest.raises(UserError, match="no submissions"):
            room.collect(files)
    with pytest.raises(UserError, match="not a zip"):
        collect(room.course, LAB, room.write("cut.zip", zipped({"a.ipynb": ""})[:-9]))
    monkeypatch.setattr(inbox, "MAX_FILES", 1)
    with pytest.raises(UserError, match="past the limit"):
        room.collect({"a.ipynb": "", "b.ipynb": ""})
    assert room.work() == {}


def test_the_exchange(room):
    assert collect_exchange(room.course, LAB) is None
    config = f"c.Exchange.root = '{room.root}/exchange'\nc.CourseDirectory.course_id = 'ml'"
    room.write("nbgrader_config.py", config)
    assert collect_exchange(room.course, LAB) is None
    time = "2025-09-20 22:35:00.123456 UTC"
    for name in (MASTER, "submission_secret.txt", "timestamp.txt"):
        room.write(f"exchange/ml/inbound/s+{LAB}+{time}+a-b_c/{name}", name)
    assert collect_exchange(room.course, LAB).new == ["s"]
    secret = "submission_secret.txt"
    assert room.work() == {"s": {MASTER: MASTER, secret: secret, "timestamp.txt": time}}


@pytest.mark.parametrize(
    ("setting", "collected_by_nbgrader", "kept"),
    [(False, False, "late"), (True, False, "on time"), (False, True, "on time")],
)
def test_a_late_upload_leaves_work_that_was_chosen_for_being_on_time(
    room, setting, collected_by_nbgrader, kept
):
    config = f"c.Exchange.root = '{room.root}/exchange'\nc.CourseDirectory.course_id = 'ml'\n"
    room.write("nbgrader_config.py", f"{config}c.ExchangeCollect.before_duedate = {setting}")
    with open_gradebook(room.course) as gradebook:
        gradebook.update_or_create_assignment(LAB, duedate="2025-09-21 00:00:00 UTC")
    early, late = "2025-09-20 22:35:00.5 UTC", "2025-09-20 22:35:00.5 -0400"
    for student, time, work in (("s", early, "on time"), ("s", late, "late"), ("t", late, "only")):
        room.write(f"exchange/ml/inbound/{student}+{LAB}+{time}+x/{MASTER}", work)
    if collected_by_nbgrader:
        room.write(f"submitted/s/{LAB}/{MASTER}", "on time")
        room.write(f"submitted/s/{LAB}/timestamp.txt", early)
    found = collect_exchange(room.course, LAB)
    assert {s: files[MASTER] for s, files in room.work().items()} == {"s": kept, "t": "only"}
    assert len(found.having(Fate.SET_ASIDE)) == (kept == "on time")


def test_an_upload_under_another_name_is_pointed_out(room):
    config = f"c.Exchange.root = '{room.root}/exchange'\nc.CourseDirectory.course_id = 'ml'\n"
    me, time = room.write("nbgrader_config.py", config).owner(), "2025-09-20 22:35:00 UTC"
    for student in (me, "classmate"):
        room.write(f"exchange/ml/inbound/{student}+{LAB}+{time}/{MASTER}", "work")
    assert collect_exchange(room.course, LAB).suspect == [
        f"classmate+{LAB}+{time} belongs to the account {me}"
    ]
    room.write("nbgrader_config.py", f"{config}c.ExchangeCollect.check_owner = False")
    assert collect_exchange(room.course, LAB).suspect == []


def test_a_copy_of_submitted_keeps_senders_and_times(room, tmp_path):
    room.collect({"31-5 - A One - Sep 20, 2025 1035 PM/x.ipynb": "work"})
    other = Classroom(tmp_path / "other")
    shutil.copytree(room.root / "submitted", tmp_path / "copy")
    collect(other.course, LAB, tmp_path / "copy")
    assert other.work() == room.work()
    assert sender(other.course, LAB, "31") == sender(room.course, LAB, "31")
    assert collect(room.course, LAB, room.root / "submitted").unchanged == ["31"]


def test_a_crash_between_the_two_renames_loses_nothing(room, monkeypatch):
    room.collect({"a_1_5_x.ipynb": "old"})
    rename = Path.rename

    def crash(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "rename", crash)
        room.collect({"a_1_6_x.ipynb": "new"})
    assert room.standings()["1"].status == "not graded"
    assert room.work() == {"1": {MASTER: "old"}}
    assert room.collect({"a_1_6_x.ipynb": "new"}).replaced == ["1"]


PIECES = ["a_1_5_", "b_LATE_2_6_", "A_7_assignsubmission_file", "/", "..", "*é", " ", "x", LAB]
PATHS = st.builds(
    lambda pieces, end: "".join(pieces) + end,
    st.lists(st.sampled_from(PIECES), max_size=5),
    st.sampled_from([".ipynb", ".pdf", ".zip", "timestamp.txt"]),
)


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.sets(PATHS, max_size=6))
def test_every_file_is_accounted_for_once_and_stays_inside(tmp_path_factory, paths):
    room = Classroom(tmp_path_factory.mktemp("any"))
    files = dict.fromkeys([*sorted(paths), "z_9_9_z.ipynb"], "work")
    collected = room.collect(files)
    assert sorted(file.source for file in collected.files) == sorted(files)
    assert all(file.reason or file.fate == Fate.COLLECTED for file in collected.files)
    assert list(room.work()) == collected.students
    assert {path.name for path in room.folder.iterdir()} == {"course", "download.zip"}
    assert room.collect(files).unchanged == collected.students


def test_importing_does_not_load_nbgrader():
    code = "import sys, logitlab.lms.collect, logitlab.lms.sheets; exit('nbgrader' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
