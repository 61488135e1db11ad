"""The real OmniGibson, imported without Isaac Sim, and what it takes to hold a double to it.

The files of this folder run in OmniGibson's environment.
"""

import ast
import functools
import gc
import inspect
import json
import os
import re
from pathlib import Path

import torch


class OnCpu(torch.overrides.TorchFunctionMode):
    """One of its modules makes a CUDA tensor as it is imported."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        return function(*args, **{k: "cpu" if (k, v) == ("device", "cuda") else v for k, v in (kwargs or {}).items()})


# It compiles 50 functions as it is imported, none of which the worker calls.
torch.compile = torch.jit.script = lambda function, **options: function
gc.disable()
with OnCpu():
    import bddl
    import omnigibson as og
gc.freeze()
gc.enable()
signature_of = functools.cache(inspect.signature)


class ContractError(AssertionError):
    pass


@functools.cache
def inventory(name):
    """That of OmniGibson 1.1.1's assets, unless `DOUBLE_INVENTORY` names another folder."""
    folder = os.environ.get("DOUBLE_INVENTORY", Path(bddl.__file__).parent / "generated_data")
    return json.loads(Path(folder, f"{name}.json").read_text())


def require_named(function, args, kwargs):
    """Stricter than a call: OmniGibson's constructors swallow unknown keywords."""
    signature = signature_of(function)
    if unknown := kwargs.keys() - signature.parameters.keys():
        raise ContractError(f"{function.__qualname__} takes no {sorted(unknown)}")
    signature.bind(*args, **kwargs)


def like(real):
    """Every call of the double must suit the real function."""

    def decorate(double):
        @functools.wraps(double)
        def checked(*args, **kwargs):
            require_named(real, args, kwargs)
            return double(*args, **kwargs)

        return checked

    return decorate


@functools.cache
def assigned(real):
    sources = (inspect.getsource(cls) for cls in real.__mro__ if cls.__module__.startswith("omnigibson"))
    return {name for source in sources for name in re.findall(r"self\.(\w+) = ", source)}


class Double:
    """`class X(Double, real=Y)` may have only those public names that Y has, and only sets what Y lets be set."""

    def __init_subclass__(cls, real, init=False):
        cls._real = real
        for name in [name for name in dir(cls) if not name.startswith("_")] + ["__init__"] * init:
            own, theirs = inspect.getattr_static(cls, name), inspect.getattr_static(real, name, None)
            if theirs is None or inspect.isfunction(own) != inspect.isfunction(theirs):
                raise ContractError(f"{real.__name__} has no such {name}")
            if inspect.isfunction(own):
                setattr(cls, name, like(theirs)(inspect.unwrap(own)))

    def _have(self, **values):
        """For what may only be read."""
        for name in values:
            if not hasattr(self._real, name) and name not in assigned(self._real):
                raise ContractError(f"{self._real.__name__} has no {name}")
        vars(self).update(values)

    def __setattr__(self, name, value):
        if not name.startswith("_") and not getattr(inspect.getattr_static(self._real, name, None), "fset", None):
            raise ContractError(f"{self._real.__name__}.{name} cannot be set")
        super().__setattr__(name, value)


def simulator_class():
    """It is defined inside a function, on a base class of Isaac's, so only its methods' signatures are taken."""
    tree = ast.parse(inspect.getsource(og.simulator))
    [found] = (node for node in ast.walk(tree) if isinstance(node, ast.ClassDef) and node.name == "Simulator")
    methods = [node for node in found.body if isinstance(node, ast.FunctionDef) and not node.decorator_list]
    source = "\n".join(f"def {method.name}({ast.unparse(method.args)}): ..." for method in methods)
    namespace = {}
    exec(source, dict(vars(og.simulator)), namespace)
    return type("Simulator", (), namespace)
