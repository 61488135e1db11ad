"""Reading a report's tables back."""

import re

REFERENCE = re.compile(r"floor|ceiling \(|reference \(|.* \(reference\)|.* in the paper")


def table(report, title, references=False):
    """The lines under the title in `tables.md` that starts so, each as a dict. `terms` says what a line measured."""
    text = (report / "tables.md").read_text().split(f"## {title}")[1].split("\n## ")[0].replace("\\", "")
    lines = []
    for caption, body in re.findall(r"^(.*)\n\n((?:\|.*\n?)+)", text, re.MULTILINE):
        shared = caption.removeprefix("Measured: ").split(". ")[0].split("; ") if "Measured: " in caption else []
        header, _, *rows = ([cell.strip() for cell in row.split("|")[1:-1]] for row in body.splitlines())
        heading = []
        for row in rows:
            if found := re.fullmatch(r"\*([^*].*)\*", "".join(row)):
                heading = found[1].split("; ")
            else:
                cells = {key.lower(): cell.replace("**", "") for key, cell in zip(header, row, strict=True)}
                bold = [key.lower() for key, cell in zip(header, row, strict=True) if cell.startswith("**")]
                lines.append(cells | {"terms": shared + heading, "bold": bold})
    return [line for line in lines if references or not REFERENCE.match(line.get("agent", ""))]


def cell(report, title, agent, column, *terms):
    """The one cell of an agent or a reference, in the section that has all these terms."""
    [found] = [
        line[column]
        for line in table(report, title, references=True)
        if line["agent"] == agent and line.get(column) and set(terms) <= set(line["terms"])
    ]
    return found
