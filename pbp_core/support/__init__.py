"""What any part may need: files, progress, users' YAML, and the names of splits and media."""
