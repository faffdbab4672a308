"""Part of claro-opencl, whose .icd file makes a folder `pyopencl` here even where PyOpenCL is not installed.

Python would import that folder as an empty package. It prefers this file to that, and a real package to this file. So
this runs only where there is no PyOpenCL beside it, and does what the import would have done without Claro.
"""

import importlib.util
import os
import sys

del sys.modules[__name__]
whole_path = sys.path
sys.path = [entry for entry in whole_path if os.path.realpath(entry) != os.path.realpath(os.path.dirname(__file__))]
try:
    spec = importlib.util.find_spec(__name__)
finally:
    sys.path = whole_path
if spec is None or spec.loader is None:
    raise ModuleNotFoundError(f"No module named {__name__!r}", name=__name__)
sys.modules[__name__] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[__name__])
