#!python
"""Becomes the clino command, which lies in the package beside the libraries that it needs."""

import os
import signal
import sys
from importlib.machinery import PathFinder

# Importing the package would import NumPy, which takes longer than a small job.
package = PathFinder.find_spec("clino")
if package is None or package.origin is None:
    sys.exit("clino: This Python has no package named clino; install it again with pip.")

# Python ignores these two, and a program inherits that.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(package.origin.removesuffix("__init__.py") + "clino", sys.argv)
