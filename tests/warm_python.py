"""Runs Python programs, each in a process of its own, without paying for the imports each time.

A server imports the modules once and forks for each program. What a module reads from the environment as it is
imported, such as the Hub's address, is therefore fixed for the server's life.
"""

import gc
import json
import os
import subprocess
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def warm_python(modules, environment):
    """Yields a function that does what `python -c CODE ARGUMENTS` does, and returns the `CompletedProcess`."""
    command = [sys.executable, "-P", __file__, *modules]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with TemporaryDirectory() as folder, subprocess.Popen(command, env=os.environ | environment, **pipes) as server:
        outputs = [f"{folder}/stdout", f"{folder}/stderr"]

        def run(code, *arguments, cwd, **variables):
            request = [code, list(map(str, arguments)), str(cwd), variables, outputs]
            print(json.dumps(request), file=server.stdin, flush=True)
            status = int(server.stdout.readline())
            return subprocess.CompletedProcess(arguments, status, *(Path(path).read_text() for path in outputs))

        yield run


def serve(modules):
    """Returns only in a child, with the code that it is to run. The child then ends as any program does."""
    for name in modules:
        import_module(name)
    gc.freeze()
    for line in sys.stdin:
        if child := os.fork():
            _, status = os.waitpid(child, 0)
            print(os.waitstatus_to_exitcode(status), flush=True)
            continue
        code, sys.argv[1:], cwd, variables, outputs = json.loads(line)
        os.chdir(cwd)
        os.environ.update(variables)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for descriptor, path in enumerate(outputs, 1):
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), descriptor)
        return code
    sys.exit()


if __name__ == "__main__":
    exec(serve(sys.argv[1:]), {"__name__": "__main__"})
