"""People with many habits: occasions, the kinds of habit, and reading habits off a history."""
