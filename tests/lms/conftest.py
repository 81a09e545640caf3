import pytest

from lms.classroom import Classroom, new_gradebook


@pytest.fixture(scope="session")
def empty_gradebook(tmp_path_factory):
    return new_gradebook(Classroom(tmp_path_factory.mktemp("template")))


@pytest.fixture
def room(tmp_path, empty_gradebook):
    classroom = Classroom(tmp_path)
    classroom.write("gradebook.db", empty_gradebook)
    return classroom
