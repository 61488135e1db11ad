"""The household track: pairs of twins, with their histories and one request."""
