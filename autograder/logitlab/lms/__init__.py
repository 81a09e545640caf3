"""Files that come from a learning management system, and files that go back to it."""
