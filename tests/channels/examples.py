import importlib.util
import sys

from tests.support import ROOT

EXAMPLES = ROOT / "docs" / "examples"


def example(name):
    """One of the documented scripts, as a module."""
    spec = importlib.util.spec_from_file_location(name, EXAMPLES / f"{name}.py")
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
