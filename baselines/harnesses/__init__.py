"""PbP inside other evaluation tools, with its own prompts and scoring."""
