"""A course on disk: its layout, masters, build, submissions and gradebook."""
