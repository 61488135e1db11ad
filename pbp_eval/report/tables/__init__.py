"""The report's tables. One model of a table feeds the page, the Markdown and the LaTeX."""
