import pytest

from lms.classroom import LAB
from logitlab.errors import UserError

GRADEBOOK = """\
Student,ID,SIS User ID,SIS Login ID,Section,01 Lab (55),Quiz (56),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,20.00,5.00,(read only)
"One, Stüdent",1,0071,s1,A,,3,60
"Two, Student",2,0072,s2,A,,3,60
"Three, Student",3,0073,s3,A,17,3,60
"Student, Test",4,,abc,A,,,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 7,Student One,s1@example.org,Submitted,,100.00,Yes,\
"Sunday, 21 September 2025, 1:05 AM",-,Well done
Participant 8,Student One,s2@example.org,No submission,,100.00,Yes,-,-,
"""
LATE = 'timezone = "Europe/Paris"\ndue = 2025-09-20\nlate.per_day = "10%"'
SAVED = {
    "as exported": lambda text: text.encode(),
    "by Excel": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "with a mark": lambda text: text.encode("utf-8-sig"),
    "as Unicode text": lambda text: text.replace(",", "\t").replace("\t ", ", ").encode("utf-16"),
    "in German": lambda text: text.replace(",", ";").replace("; ", ", ").replace(".", ",").encode(),
    "with exponents": lambda text: text.replace("20.00", "2.0000E+01").encode(),
    "pasted from a chat": lambda text: f"```\n{text}```".encode(),
    "under a title": lambda text: f"Class list,,\n\n{text}\n,,,\n".encode(),
}


def test_canvas_gets_only_results_under_its_own_column(room):
    room.hand_in({"onestüdent_1_5_x.ipynb": ""})
    room.grade("1", manual=2.5)
    room.write("logitlab.toml", 'excused = ["s2"]')
    for how, save in SAVED.items():
        assert room.sheet("canvas", room.write("roster.csv", save(GRADEBOOK))) == [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "01 Lab (55)"],
            ["Points Possible", "", "", "", "", "20"],
            ["One, Stüdent", "1", "0071", "s1", "A", "17"],
            ["Two, Student", "2", "0072", "s2", "A", "EX"],
        ], how


def test_choosing_the_canvas_column(room):
    room.hand_in({"one_1_5_x.ipynb": ""})
    assert room.sheet("canvas")[1:] == [["one", "1", "", "", "", "10"]]
    roster = room.write("roster.csv", GRADEBOOK.replace("01 Lab", "Homework"))
    assert room.sheet("canvas", roster)[0][-1] == LAB
    room.write("logitlab.toml", f'assignments.{LAB}.canvas_column = "homework"')
    assert room.sheet("canvas", roster)[0][-1] == "Homework (55)"
    room.write("logitlab.toml", f'assignments.{LAB}.canvas_column = "Exam"')
    with pytest.raises(UserError, match="Homework"):
        room.sheet("canvas", roster)


def test_moodle_takes_times_and_the_maximum_from_the_worksheet(room):
    room.hand_in({"Student One_7_assignsubmission_file/x.ipynb": ""})
    assert room.sheet("moodle")[1] == ["Participant 7", "Student One", "10", "-"]
    room.write("logitlab.toml", LATE)
    assert room.standings()["moodle-7"].status == "lateness unknown"
    assert room.sheet("moodle", room.write("roster.csv", WORKSHEET)) == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 7", "Student One", "90", "-"],
        ["Participant 8", "Student One", "", "-"],
    ]


def test_a_worksheet_in_another_language(room):
    room.hand_in({"s1.ipynb": ""})
    room.grade("s1", manual=5)
    with pytest.raises(UserError, match="participant number"):
        room.sheet("moodle")
    roster = room.write(
        "roster.csv",
        "ID,Vollständiger Name,E-Mail-Adresse,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in7,Student One,s1@example.org,,"10,00",-\n',
    )
    assert room.sheet("moodle", roster) == [
        ["ID", "Vollständiger Name", "Bewertung", "Zuletzt geändert (Bewertung)"],
        ["Teilnehmer/in7", "Student One", "10", "-"],
    ]


def test_full_width_brackets_and_digits(room):
    room.hand_in({"s1.ipynb": ""})
    text = WORKSHEET.translate(str.maketrans("()", "（）")).replace("100.00", "５０")
    assert room.sheet("moodle", room.write("roster.csv", text))[1][2] == "50"


def test_plain_grades_keep_text_as_text(room):
    room.hand_in({"007.ipynb": "", "008.ipynb": ""})
    room.grade("007", comment='Two lines,\n"quoted"')
    room.grade("008", manual=None)
    roster = room.write("roster.csv", 'ID,Name\n7,"=1+1, x"\n8,@b\n009,-c\n')
    header, *rows = room.sheet("csv", roster)
    assert header[:5] == ["student_id", "name", "status", "score", "max_score"]
    assert [row[:6] for row in rows] == [
        ["007", "'=1+1, x", "graded", "10", "10", "10"],
        ["008", "'@b", "awaiting marking", "", "10", ""],
        ["009", "'-c", "missing", "", "10", ""],
    ]
    assert rows[0][-1] == 'essay: Two lines,\n"quoted"'


def test_two_of_one_name_are_not_guessed_between(room):
    room.hand_in({"Student One_7_assignsubmission_file/x.ipynb": ""})
    found = room.standings(room.write("roster.csv", "id,name\n7,Student One\n8,Student One\n"))
    assert found["moodle-7"].roster_line is None
    assert "moodle-7 may be theirs" in found["7"].cause


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "no column of ids"),
        ("id,name\n", "no students"),
        ("id,name\n1,A\n1,B", "lines 2 and 3"),
        ("id,name\n1.23E+11,A", "rounded"),
        ("name,id\nOne, Student,1", "more cells"),
        ("PK\x03\x04", "as CSV"),
    ],
)
def test_rosters_that_cannot_be_trusted(room, text, message):
    with pytest.raises(UserError, match=message):
        room.standings(room.write("roster.csv", text))
