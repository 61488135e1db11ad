"""`python start.py SOCKET`: run this folder as a package, with nothing else of PbP's on the path."""

import sys
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

if __name__ == "__main__":
    folder = Path(__file__).parent
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != folder.resolve()]
    spec = spec_from_file_location("pbp_worker", folder / "__init__.py")
    assert spec
    sys.modules[spec.name] = module_from_spec(spec)
    import_module("pbp_worker.server").serve(int(sys.argv[1]))
