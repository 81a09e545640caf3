"""Running student code: warm workers, limits and confinement."""
