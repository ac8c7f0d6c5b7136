"""A compiled program on the simulator, with NumPy arrays in and out."""

import weakref
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._launch import argument_words
from ._native import InputError
from ._settings import Settings, assignments


@dataclass(frozen=True)
class CounterReads:
    """The truth about every read of a timestamp counter: one entry in each array a read, by cycle and then by PE."""

    x: NDArray[np.int32]
    y: NDArray[np.int32]
    cycle: NDArray[np.uint64]  # on the mesh's one true clock
    value: NDArray[np.uint64]  # what the kernel read
    address: NDArray[np.uint32]  # where it stored that
    source: NDArray[np.uint64]  # an index into `sources`
    sources: list[str]  # FILE:LINE:COLUMN


def _word_type(dtype: np.dtype[Any]) -> str:
    if dtype.itemsize not in (2, 4) or not dtype.isnative:
        raise InputError(f"a copy moves 16-bit or 32-bit elements in this machine's byte order, not {dtype}")
    return f"u{dtype.itemsize}"


class Device:
    """Runs the program that cslc wrote to a folder. Arrays are indexed [y, x, element], and every call waits."""

    def __init__(
        self,
        program: str | PathLike[str] | _native.Program,
        settings: Settings | None = None,
        log: str | PathLike[str] | None = None,
    ) -> None:
        self._program = program if isinstance(program, _native.Program) else _native.Program(program)
        self._symbols = self._program.symbols
        self.native = _native.Device(self._program, assignments(settings), log)
        # So that `tickmesh exec` hears of its cycles even if it is never stopped.
        self._unreported = weakref.finalize(self, self.native.report)

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type is None and self._unreported.alive:
            self.stop()

    @property
    def shape(self) -> tuple[int, int]:
        """The mesh's height and width."""
        return self._program.height, self._program.width

    def write(self, symbol: str, values: NDArray[Any], origin: tuple[int, int] = (0, 0)) -> None:
        """Copies an array of shape (height, width, elements) to the PEs from `origin`, an (x, y)."""
        if values.ndim != 3:
            raise InputError(f"write takes an array of shape (height, width, elements), not {values.shape}")
        words = np.ascontiguousarray(values.view(_word_type(values.dtype)), dtype=np.uint32).ravel()
        self.native.wait(self.native.start_write(self._copy(symbol, origin, values.shape, values.dtype), words))

    def read(self, symbol: str, elements: int, dtype: DTypeLike = np.uint32) -> NDArray[Any]:
        """The first elements of a symbol on every PE, once all earlier work is done."""
        dtype = np.dtype(dtype)
        words = np.empty((*self.shape, elements), np.uint32)
        bits = _word_type(dtype)
        self.native.wait(self.native.start_read(self._copy(symbol, (0, 0), words.shape, dtype), words.ravel()))
        return words.astype(bits, copy=False).view(dtype)

    def start_launch(self, function: str, *arguments: object) -> int:
        function_id = self.native.id(function)
        return self.native.start_launch(function_id, argument_words(self._symbols[function_id], arguments))

    def launch(self, function: str, *arguments: object) -> None:
        """Returns once the wafer has accepted the call. The PEs may still be at work."""
        self.native.wait(self.start_launch(function, *arguments))

    def stop(self) -> None:
        self._unreported.detach()
        self.native.stop()

    def now(self) -> float:
        """The host's modelled clock, in seconds."""
        return self.native.now()

    def counter_reads(self) -> CounterReads:
        return CounterReads(**self.native.counter_reads())

    def variable(self, x: int, y: int, name: str, dtype: DTypeLike = np.uint8) -> NDArray[Any]:
        """Any global of one PE, exported or not. It costs no modelled time, and a running task may be ahead of that."""
        raw = self.native.read_variable(x, y, name)
        if raw.size % np.dtype(dtype).itemsize != 0:
            raise InputError(f"'{name}' has {raw.size} bytes, which is no whole number of {np.dtype(dtype)}")
        return raw.view(dtype)

    def _copy(self, symbol: str, origin: tuple[int, int], shape: tuple[int, ...], dtype: np.dtype[Any]) -> _native.Copy:
        height, width, elements = shape
        return _native.Copy(self.native.id(symbol), (*origin, width, height), elements, half_words=dtype.itemsize == 2)
