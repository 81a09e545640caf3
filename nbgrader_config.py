from logitlab.course.hooks import configure

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "logitlab"

# Practice cases and a leak check on release; no hidden tests in feedback.
configure(c)
