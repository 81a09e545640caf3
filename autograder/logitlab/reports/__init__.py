"""What goes back out after grading: feedback pages and the class report."""
