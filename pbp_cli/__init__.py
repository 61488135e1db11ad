"""The `pbp` command: argument handling and printing only. Each command imports what it needs when it runs."""
