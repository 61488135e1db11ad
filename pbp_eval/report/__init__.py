"""Run folders as the paper's tables and figures."""
