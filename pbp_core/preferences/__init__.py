"""What people want: topics, goals, chores, the catalogue of them all, and the wording of requests."""
