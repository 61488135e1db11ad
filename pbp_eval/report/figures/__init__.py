"""The report's figures, numbered as in the paper."""
