"""An autograder for Gradescope: `archive` writes the zip, and `harness` runs inside it."""
