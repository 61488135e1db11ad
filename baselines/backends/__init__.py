"""What the models' scripts share: their command line, the API client, checkpoints and decoding."""
