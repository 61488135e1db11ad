"""Publishing a dataset on the Hugging Face Hub, and reading it back. docs/hub.md gives the layout."""
