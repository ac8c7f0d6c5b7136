"""Calls a user's decoder for `tickmesh check decoder`, which chooses the inputs and judges the answers.

This runs as a script in whichever interpreter the user picks, so it imports nothing of tickmesh. It reads one request
from standard input, and writes a line of JSON for the signature and for each call to the file that the request names.
"""

from __future__ import annotations

import dataclasses
import importlib.util
import inspect
import json
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

Decoder = Callable[..., object]


def load(file: Path, name: str) -> Decoder | None:
    sys.path[0] = str(file.parent)
    sys.argv = [str(file)]
    spec = importlib.util.spec_from_file_location(file.stem, file)
    if spec is None or spec.loader is None:
        return None
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(spec.name, module)
    spec.loader.exec_module(module)
    found: object = module
    for part in name.split("."):
        found = getattr(found, part, None)
    return found if callable(found) else None


def signature(decoder: Decoder) -> list[dict[str, object]]:
    return [
        {"name": each.name, "optional": each.default is not each.empty, "by_name": each.kind != each.POSITIONAL_ONLY}
        for each in inspect.signature(decoder).parameters.values()
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
    ]


def argument(given: Any) -> object:
    if not isinstance(given, dict):
        return given
    words = np.array(given["words"], dtype=np.uint32).view(given["dtype"])
    return np.ascontiguousarray(words.reshape(given["shape"], order=given["order"]))


def results(value: Any, label: str = "") -> Iterator[tuple[str, Any]]:
    """Each number or array in what a decoder returned, with its name if it has one."""
    if dataclasses.is_dataclass(value) or (hasattr(value, "__dict__") and not hasattr(value, "__len__")):
        value = {name: getattr(value, name) for name in getattr(value, "__dataclass_fields__", None) or vars(value)}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from results(item, f"{label} {key}".strip())
    elif isinstance(value, tuple) or (isinstance(value, list) and len({np.shape(item) for item in value}) > 1):
        for item in value:
            yield from results(item, label)
    elif value is None or np.asarray(value).dtype.kind in "iufO":
        array = np.asarray(np.nan if value is None else value)
        yield label, array if array.dtype.kind in "iu" else array.astype(np.float64)


def answer(decoder: Decoder, call: dict[str, Any]) -> dict[str, object]:
    def invoke(pick: Callable[[Any], object]) -> object:
        given = [(name, pick(argument(value))) for name, value in call["arguments"]]
        return decoder(*(value for name, value in given if not name), **{name: value for name, value in given if name})

    try:
        if mesh := call.get("each_pe"):
            returned = [invoke(lambda a, at=at: a[at] if np.ndim(a) else a) for at in np.ndindex(*mesh)]  # type: ignore[misc]
            columns = zip(*map(results, returned))  # noqa: B905 (Python 3.9 has no `strict`)
            found = [(column[0][0], np.reshape([array for _, array in column], mesh)) for column in columns]
        else:
            returned = [invoke(lambda a: a)]
            found = list(results(returned[0]))
    except (Exception, SystemExit) as error:
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
        summary = "".join(traceback.format_exception_only(type(error), error))
        return {"error": summary.strip(), "text": "".join(traceback.format_list(own[-4:])) + summary}
    figures = [
        {"label": name, "shape": a.shape, "whole": a.dtype.kind != "f", "values": [repr(x) for x in a.ravel().tolist()]}
        for name, a in found
    ]
    return {"figures": figures, "text": f"it returned {returned[0]!r:.400}\n"}


def main() -> None:
    request = json.load(sys.stdin)
    decoder = load(Path(request["file"]), request["function"])
    with Path(request["replies"]).open("w", buffering=1) as replies:
        print(json.dumps({"parameters": decoder and signature(decoder), "numpy": np.__version__}), file=replies)
        for call in request["calls"] if decoder else []:
            print(json.dumps(answer(decoder, call)), file=replies)  # type: ignore[arg-type]


if __name__ == "__main__":
    main()
