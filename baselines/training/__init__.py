"""The parts of the models that are trained here."""
