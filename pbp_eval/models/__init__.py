"""One interface to language models, whether they run here or behind a server."""
