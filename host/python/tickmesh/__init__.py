"""A simulator-backed hardware-in-the-loop test harness for wafer-scale PE meshes."""

import sys

try:
    from ._native import Error, Failure, InputError
except ModuleNotFoundError as error:
    raise ImportError(
        f"tickmesh has no compiled module for Python {sys.version_info.major}.{sys.version_info.minor}; "
        "use cs_python, or another interpreter of the version that it was built for; in a checkout, run scripts/build"
    ) from error

from .bench import Benchmark, Measurement, Summary, Timer, benchmark, random_fill
from .device import CounterReads, Device
from .runs import Run, load_run, run_scenario
from .timing import Finding, Timing, decode, decode_timing

__all__ = [
    "Benchmark",
    "CounterReads",
    "Device",
    "Error",
    "Failure",
    "Finding",
    "InputError",
    "Measurement",
    "Run",
    "Summary",
    "Timer",
    "Timing",
    "benchmark",
    "decode",
    "decode_timing",
    "load_run",
    "random_fill",
    "run_scenario",
]
