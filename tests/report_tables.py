"""Reading a report's tables back."""


def table(report, title):
    """The rows of the table in `tables.md` whose title starts so, each as a dict."""
    text = (report / "tables.md").read_text().split(f"## {title}")[1].split("\n## ")[0]
    header, _, *rows = (
        [cell.strip().replace("\\", "") for cell in line.split("|")[1:-1]]
        for line in text.splitlines()
        if line[:1] == "|"
    )
    return [dict(zip(header, row, strict=True)) for row in rows]
