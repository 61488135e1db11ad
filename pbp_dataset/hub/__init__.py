"""Publishing a dataset on the Hugging Face Hub, and reading it back. docs/reference/formats.md has the layout."""
