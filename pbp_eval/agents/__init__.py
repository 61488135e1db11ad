"""The agent that prompts a model, and what it is built from."""
