"""Publishing a dataset on the Hugging Face Hub, and reading it back. docs/guides/hub.md gives the layout."""
