"""Our additions to nbgrader's formgrader. `course.hooks.configure` routes a server to them."""
