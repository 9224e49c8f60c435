"""Extend tracking to an experiment's Python child processes, which find this on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys

sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]

_own = importlib.machinery.PathFinder.find_spec("sitecustomize")
if _own and _own.loader:  # the installation's own, which this file hides
    _own.loader.exec_module(importlib.util.module_from_spec(_own))

if sys.prefix == os.environ.get("REPORT_PREFIX"):
    from report.run import tracking

    tracking.start()
