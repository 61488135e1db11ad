"""The terms of the test: the settings, what an agent is shown, and the prompts."""
