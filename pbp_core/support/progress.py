"""Showing that long work is moving."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

LOG_LINES = 10
QUIET_SECONDS = 5


def notice(line: str) -> None:
    """Tell the user of something that does not stop the work."""
    print(line, file=sys.stderr, flush=True)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int], None]]:
    """Shows that long work is moving. It is a context manager, and gives a function to call with each amount done.

    A terminal gets a bar. A log, which cannot redraw one, gets a line for each tenth of work that lasts.

    Example:
        `with progress("Training", len(batches)) as advance: ...`
    """
    console = Console(stderr=True)
    live = console.is_terminal or console.is_jupyter
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=console, transient=True, disable=not live) as bar:
        task_id = bar.add_task(title, total=total)
        task = bar.tasks[0]

        def lines_due() -> float:
            return task.percentage * LOG_LINES // 100

        def advance(done: int) -> None:
            lines_before = lines_due()
            bar.advance(task_id, done)
            is_lengthy = (task.elapsed or 0) > QUIET_SECONDS
            if not live and is_lengthy and lines_due() > lines_before:
                console.print(f"{title}: {task.completed:.0f}/{total}", markup=False, highlight=False)

        yield advance
