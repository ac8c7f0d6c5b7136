"""tickmesh's agent: the one file that goes beside a real system. It needs Python 3.8, NumPy and the vendor's SDK.

  cs_python agent.py [--cmaddr IP:PORT]            serve `tickmesh ... --device agent:COMMAND` on stdin and stdout
  cs_python agent.py record FILE SCRIPT [ARG]...   run a host script unchanged, and record its calls in FILE
  cs_python agent.py cslc [ARG]...                 run cslc, and note its flags and sources for later recordings

Each takes --help. tickmesh's docs/hardware.md has the manual and the formats.
"""

from __future__ import annotations

import argparse
import atexit
import contextlib
import functools
import importlib
import json
import math
import operator
import os
import re
import runpy
import select
import shlex
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import zlib
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, BinaryIO, Callable, Dict, Iterator, NamedTuple, Sequence

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

PROTOCOL = 1
RECORDING_OPENING = b"tickmesh recording 1\n"
RUNTIME_MODULE = "cerebras.sdk.runtime.sdkruntimepybind"
APPLIANCE_MODULE = "cerebras.sdk.client"
APPLIANCE_ENUMS = "cerebras.appliance.pb.sdk.sdk_common_pb2"

Head = Dict[str, Any]


class BadInput(Exception):
    """The fault is in what the agent was given, and not in the device."""


def say(message: str) -> None:
    with contextlib.suppress(OSError):  # standard error may have gone with the connection
        print(f"tickmesh agent: {message}", file=sys.stderr, flush=True)


# Frames: the unit of the protocol and of recordings.

MARK = b"\x89TMF"
LENGTHS = struct.Struct("<4sIQI")  # the mark, the head's and the body's bytes, and the CRC-32 of those two
CRC = struct.Struct("<I")
JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def write_frame(stream: BinaryIO, head: Head, body: Any = b"") -> None:
    text = JSON.encode(head).encode(errors="replace")
    lengths = LENGTHS.pack(MARK, len(text), memoryview(body).nbytes, zlib.crc32(body, zlib.crc32(text)))
    stream.write(lengths + CRC.pack(zlib.crc32(lengths)) + text)
    stream.write(body)
    stream.flush()


def read_exactly(stream: BinaryIO, count: int) -> bytearray:
    """Grows with what arrives, whatever the count claims."""
    data = bytearray()
    while len(data) < count:
        chunk = stream.read(min(count - len(data), 1 << 20))
        if not chunk:
            raise EOFError
        data += chunk
    return data


def read_frame(stream: BinaryIO) -> tuple[Head, bytearray]:
    lengths = read_exactly(stream, LENGTHS.size)
    mark, head_bytes, body_bytes, crc = LENGTHS.unpack(lengths)
    if mark != MARK or read_exactly(stream, CRC.size) != CRC.pack(zlib.crc32(lengths)):
        raise BadInput("a frame's header does not match its checksum")
    text, body = read_exactly(stream, head_bytes), read_exactly(stream, body_bytes)
    if zlib.crc32(body, zlib.crc32(text)) != crc:
        raise BadInput("a frame does not match its checksum")
    return json.loads(text), body


# Sources: all that it takes to compile a program somewhere else.


class Sources(NamedTuple):
    head: Head
    body: bytes


# The flags that shape a program and name no file. No others are recorded, or taken from a request.
PROGRAM_FLAGS = (
    *("arch", "fabric-dims", "fabric-offsets", "params", "colors", "channels"),
    *("width-west-buf", "width-east-buf", "fp16-format", "max-inlined-iterations"),
)
NAMED_FILE = re.compile(rb'@import_module\s*\(\s*"([^"\n]+)"|"([^"\n]+\.csl|<[^"\n]+>)"')


class Compilation:
    """What a cslc command line asks for. Its paths are absolute."""

    def __init__(self, arguments: Sequence[str], folder: Path) -> None:
        self.flags: list[str] = []
        self.output = folder / "out"
        self.import_paths: list[Path] = []
        layouts = []
        words = iter(arguments)
        for word in words:
            flag, equals, value = word.partition("=")
            if flag[2:] in PROGRAM_FLAGS or flag in ("-o", "--output", "--import-path"):
                self._take(flag, value if equals else next(words, ""), folder)
            elif word == "--memcpy":
                self.flags.append(word)
            elif word.startswith("-o"):
                self.output = folder / word[2:]
            elif word.endswith(".csl"):
                layouts.append(folder / word)
        if len(layouts) != 1 or not layouts[0].is_file():
            raise BadInput(f"cslc's arguments must name one layout file that exists: {shlex.join(arguments)}")
        self.layout = layouts[0]
        self.import_paths += [folder / path for path in os.environ.get("CSL_IMPORT_PATH", "").split(":") if path]

    def _take(self, flag: str, value: str, folder: Path) -> None:
        if flag == "--import-path":
            self.import_paths.append(folder / value)
        elif flag in ("-o", "--output"):
            self.output = folder / value
        else:
            self.flags.append(f"{flag}={value}")

    def sources(self) -> Sources:
        files = self._reachable_files()
        folders = [Path(os.path.normpath(path)) for path in self.import_paths]
        folders = [folder for folder in folders if any(folder in file.parents for file in files)]
        root = os.path.commonpath([*folders, *(file.parent for file in files)])
        head = {
            "layout": os.path.relpath(self.layout, root),
            "import_paths": [os.path.relpath(folder, root) for folder in folders],
            "flags": self.flags,
            "files": [os.path.relpath(file, root) for file in files],
            "sizes": [len(text) for text in files.values()],
        }
        return Sources(head, b"".join(files.values()))

    def _reachable_files(self) -> dict[Path, bytes]:
        """By the paths that they would have if no folder were a link."""
        files: dict[Path, bytes] = {}
        waiting = [self.layout]
        while waiting:
            file = waiting.pop()
            plain = Path(os.path.normpath(file))
            if plain not in files and os.path.isfile(file):  # noqa: PTH113 (a name may be too long for a path)
                files[plain] = file.read_bytes()
                waiting += self._named_in(file, files[plain])
        return files

    def _named_in(self, file: Path, text: bytes) -> Iterator[Path]:
        for match in NAMED_FILE.finditer(text):
            name = os.fsdecode(match[match.lastindex or 0])
            if name.startswith("<"):
                yield from (folder / (name[1:-1] + end) for folder in self.import_paths for end in (".csl", ""))
            else:
                yield from (folder / name for folder in (file.parent, self.layout.parent, *self.import_paths))
        if b"@strcat" in text and b'.csl"' in text:
            yield from file.parent.rglob("*.csl")  # it may build a file's name from parts


def inside(folder: Path, name: str) -> Path:
    path = PurePosixPath(name)
    if not name or "\0" in name or path.is_absolute() or ".." in path.parts:
        raise BadInput(f"the file name '{name}' does not stay inside the scratch folder")
    return folder / path


def unpack(sources: Sources, folder: Path) -> list[str]:
    """Writes the files into a new folder, which thus holds no links. Gives cslc's arguments."""
    head, position = sources.head, 0
    for flag in head["flags"]:
        if flag != "--memcpy" and not flag.startswith(tuple(f"--{known}=" for known in PROGRAM_FLAGS)):
            raise BadInput(f"'{flag}' is not a flag that a request may give to cslc")
    for name, size in zip(head["files"], head["sizes"]):
        file = inside(folder, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(sources.body[position : position + size])
        position += size
    import_paths = [f"--import-path={inside(folder, name)}" for name in head["import_paths"]]
    return [str(inside(folder, head["layout"])), *head["flags"], *import_paths]


# Serving: tickmesh sends a program, and then batches of calls.

WHOLE_FABRICS = {"--arch=wse2": "757,996", "--arch=wse3": "762,1172"}


class Server:
    def __init__(self, options: argparse.Namespace, requests: BinaryIO, replies: BinaryIO) -> None:
        self.options, self.requests, self.replies = options, requests, replies
        self.runtime: Any = None
        try:
            self.sdk = importlib.import_module(RUNTIME_MODULE)
        except ImportError as error:
            raise BadInput(f"cannot import the SDK ({error}); start the agent with cs_python") from error

    def serve(self) -> None:
        write_frame(self.replies, {"kind": "hello", "protocol": PROTOCOL})
        self.open(*read_frame(self.requests))
        write_frame(self.replies, {"kind": "opened", "on_system": bool(self.options.cmaddr)})
        while self.runtime is not None:
            self.serve_batch()

    def stop(self) -> None:
        runtime, self.runtime = self.runtime, None
        if runtime is not None:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it asks for just this
            runtime.stop()

    def open(self, head: Head, body: bytearray) -> None:
        if head["kind"] != "open":
            raise BadInput("the first request must be 'open'")
        arguments = unpack(Sources(head, bytes(body)), Path("src"))
        fabric = [f"--fabric-dims={self.fabric_dims(head)}", f"--fabric-offsets={self.options.fabric_offsets}"]
        self.compile([*arguments, *fabric, "-o", "out"])
        self.runtime = self.sdk.SdkRuntime("out", cmaddr=self.options.cmaddr)
        self.runtime.load()
        self.runtime.run()

    def fabric_dims(self, head: Head) -> str:
        if self.options.fabric_dims:
            return str(self.options.fabric_dims)
        if self.options.cmaddr:
            return next(dims for flag, dims in WHOLE_FABRICS.items() if flag in head["flags"])
        # memcpy needs three columns to the east of the program, and a row below it.
        left, top = map(int, self.options.fabric_offsets.split(","))
        return f"{left + head['width'] + 3},{top + head['height'] + 1}"

    def compile(self, arguments: list[str]) -> None:
        command = [*self.options.cslc, *arguments]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        output = result.stdout.decode(errors="replace").strip()
        if result.returncode != 0:
            raise BadInput(f"this failed: {shlex.join(command)}\n{output[-20_000:]}")
        if output:
            say(output)

    def serve_batch(self) -> None:
        buffers: dict[int, NDArray[np.uint32]] = {}
        calls: list[tuple[Head, Callable[[], Any]]] = []
        tasks: dict[int, Any] = {}
        for head, body in iter(lambda: read_frame(self.requests), ({"kind": "go"}, b"")):
            calls.append((head, self.prepare(head, body, buffers, tasks)))

        start = time.perf_counter()
        for number, (_, call) in enumerate(calls):
            tasks[number] = call()
        for task in tasks.values():
            if task is not None and self.runtime is not None:
                self.runtime.task_wait(task)
        seconds = time.perf_counter() - start

        for number in sorted({head["buffer"] for head, _ in calls if head["kind"] == "read"}):
            if buffers[number].size:
                write_frame(self.replies, {"kind": "words", "buffer": number}, buffers[number].data)
        write_frame(self.replies, {"kind": "done", "seconds": seconds})

    def prepare(
        self, head: Head, body: bytearray, buffers: dict[int, NDArray[np.uint32]], tasks: dict[int, Any]
    ) -> Callable[[], Any]:
        """Does all that can be done beforehand, so that the calls follow one another as closely as a script's."""
        kind = head["kind"]
        if kind == "stop":
            return self.stop
        if kind == "wait":
            return functools.partial(self.wait, tasks, head["call"])
        if kind == "launch":
            arguments = np.array(head["arguments"], np.uint32)
            return functools.partial(self.runtime.call, head["name"], arguments, nonblock=True)
        if kind not in ("write", "read"):
            raise BadInput(f"there is no request of the kind '{kind}'")
        count = math.prod(head["region"][2:]) * head["elements"]
        if head["buffer"] not in buffers:
            buffers[head["buffer"]] = np.frombuffer(body, np.uint32) if body else np.full(count, 0, np.uint32)
        words = buffers[head["buffer"]]
        if words.size != count:
            raise BadInput(f"a copy of {count} words comes with {words.size}")
        return self.prepare_copy(head, words)

    def prepare_copy(self, head: Head, words: NDArray[np.uint32]) -> Callable[[], Any]:
        target = head["color"] if "color" in head else self.runtime.get_id(head["name"])
        if target is None:
            raise BadInput(f"the program exports no '{head['name']}'")
        widths, orders = self.sdk.MemcpyDataType, self.sdk.MemcpyOrder
        reads = head["kind"] == "read"
        return functools.partial(
            self.runtime.memcpy_d2h if reads else self.runtime.memcpy_h2d,
            *((words, target) if reads else (target, words)),
            *head["region"],
            head["elements"],
            streaming="color" in head,
            data_type=widths.MEMCPY_16BIT if head["half_words"] else widths.MEMCPY_32BIT,
            order=orders.COL_MAJOR if head["column_major"] else orders.ROW_MAJOR,
            nonblock=True,
        )

    def wait(self, tasks: dict[int, Any], number: int) -> None:
        task = tasks.pop(number, None)
        if task is not None:
            self.runtime.task_wait(task)


def leave_on_signal(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def work(options: argparse.Namespace, requests: BinaryIO, replies: BinaryIO, scratch: str, signals: list[int]) -> int:
    server = None
    try:
        signal.signal(signal.SIGTERM, leave_on_signal)
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
        if signals:
            return 1
        server = Server(options, requests, replies)
        os.chdir(scratch)
        server.serve()
        return 0
    except EOFError:
        return 1
    except Exception as error:
        bad_input = isinstance(error, BadInput)
        message = (str(error) if bad_input else f"{type(error).__name__}: {error}")[:100_000]
        with contextlib.suppress(OSError):
            write_frame(replies, {"kind": "error", "message": message, "bad_input": bad_input})
        return 2 if bad_input else 1
    finally:
        try:
            if server is not None:
                server.stop()
        except Exception as error:
            say(f"stop() failed: {str(error).partition(chr(10))[0]}")
        with contextlib.suppress(OSError):
            replies.close()


def guard(worker: int, pipes: Sequence[BinaryIO], stop_timeout: float, signals: list[int]) -> int:
    """The worker may be stuck inside the SDK when a pipe drops, so this process watches them for it."""
    dropped = select.poll()
    for pipe in pipes:
        dropped.register(pipe, select.POLLRDHUP)

    def has_ended() -> bool:
        return os.waitid(os.P_PID, worker, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None

    def ends_within(seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not has_ended() and time.monotonic() < deadline:
            signal.sigtimedwait([signal.SIGCHLD], 0.1)
        return has_ended()

    while not has_ended() and not signals:
        if dropped.poll(0):
            ends_within(min(1.0, stop_timeout))
            break
        ends_within(0.1)
    os.kill(worker, signal.SIGTERM)
    if not ends_within(stop_timeout):
        say(f"the SDK did not stop within {stop_timeout:g} s, so its process is killed")
    with contextlib.suppress(ProcessLookupError):
        os.killpg(worker, signal.SIGKILL)
    status = os.waitpid(worker, 0)[1]
    return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def pair(text: str) -> str:
    if not re.fullmatch(r"\d+,\d+", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not two numbers, as in 4,1")
    return text


def find_cslc(command: str) -> list[str]:
    words = shlex.split(command)
    program = shutil.which(words[0]) if words else None
    if program is None:
        raise BadInput(f"there is no '{command}' to compile with; put cslc on the PATH, or name it with --cslc")
    return [str(Path(program).absolute()), *words[1:]]


def serve(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("agent.py", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cmaddr", metavar="IP:PORT", help="the system; without it, the SDK's simulator answers")
    parser.add_argument("--cslc", default="cslc", metavar="COMMAND", help="the compiler, with any further flags")
    parser.add_argument("--fabric-dims", type=pair, metavar="W,H", help="by default a whole CS-2's or CS-3's")
    parser.add_argument("--fabric-offsets", type=pair, default="4,1", metavar="X,Y", help="by default 4,1")
    parser.add_argument("--stop-timeout", type=float, default=20, metavar="SECONDS", help="for the SDK to stop (20)")
    options = parser.parse_args(arguments)
    options.cslc = find_cslc(options.cslc)
    if os.isatty(0) or os.isatty(1):
        raise BadInput("a terminal cannot carry the protocol; start this from tickmesh's --device, and without ssh -t")

    # From here on, whatever Python, C code or a child prints goes to standard error, and none can eat a request.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda arrived, _: signals.append(arrived))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    scratch = tempfile.mkdtemp(prefix="tickmesh-agent-")
    worker = os.fork()
    if worker == 0:
        os.setsid()
        return work(options, requests, replies, scratch, signals)
    try:
        return guard(worker, [requests, replies], options.stop_timeout, signals)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


# Notes: the sources of a compiled program, kept with it until a recording needs them.


def note_file(artifact: Path) -> Path:
    return artifact / "tickmesh-sources" if artifact.is_dir() else Path(f"{artifact}.tickmesh-sources")


def fingerprint(artifact: Path) -> int:
    files = [artifact, artifact / "out.json", *sorted(artifact.glob("bin/*"))]
    return functools.reduce(lambda crc, file: zlib.crc32(file.read_bytes(), crc), filter(Path.is_file, files), 0)


def write_note(artifact: Path, sources: Sources) -> None:
    with note_file(artifact).open("wb") as stream:
        write_frame(stream, {**sources.head, "fingerprint": fingerprint(artifact)}, sources.body)


def read_note(artifact: Path) -> Sources | None:
    """Nothing if there is none, or the program has been compiled again since."""
    with contextlib.suppress(OSError, EOFError, BadInput), note_file(artifact).open("rb") as stream:
        head, body = read_frame(stream)
        if head.pop("fingerprint") == fingerprint(artifact):
            return Sources(head, bytes(body))
    return None


def cslc(arguments: Sequence[str]) -> int:
    command = [*find_cslc("cslc"), *arguments]
    if {"-h", "--help", "--version"} & set(arguments):
        return subprocess.call(command)
    compilation = Compilation(arguments, Path.cwd())
    sources = compilation.sources()
    status = subprocess.call(command)
    if status == 0:
        write_note(compilation.output, sources)
    return status


# Recording: the SDK's runtime is swapped for one that passes each call on, and writes it down.


class Recorder:
    """Every frame is flushed, so a kill loses none. A fault in recording never stops the script."""

    def __init__(self, file: Path, command: Sequence[str]) -> None:
        self.file = file.absolute()
        try:
            self.stream = file.open("xb")
        except FileExistsError as error:
            raise BadInput(f"{file} exists, and a recording never replaces a file; choose another name") from error
        self.lock = threading.RLock()
        self.process = os.getpid()
        self.start = time.perf_counter()
        self.frames = self.runtimes = 0
        self.exit_status = 0
        self.broken = False
        self.compiled: dict[Path, Sources] = {}
        self.loaded: dict[Path, int] = {}  # the fingerprint of each of those, when it was first loaded
        self.stream.write(RECORDING_OPENING)
        self.write({"kind": "begin", "command": list(command)})

    def write(self, head: Head, body: Any = b"") -> None:
        with self.lock:
            if self.broken:
                return
            # Until the frame is whole: nothing may follow one that an interrupt has cut short.
            self.broken = True
            try:
                if os.getpid() != self.process:
                    raise OSError("a forked process is not recorded")
                write_frame(self.stream, head, body)
            except OSError as error:
                say(f"cannot go on recording in {self.file}: {error}")
            else:
                self.frames += 1
                self.broken = False

    def add_runtime(self, artifact: Path | None, on_system: bool) -> int:
        if artifact in self.compiled:
            # It may have been compiled again since, by a command that was not seen.
            now = fingerprint(artifact)
            if self.loaded.setdefault(artifact, now) != now:
                del self.compiled[artifact]
        sources = artifact and (self.compiled.get(artifact) or read_note(artifact))
        if not sources:
            say(
                f"nothing says how {artifact} was compiled, so `tickmesh replay` will need --program; "
                "next time compile with `agent.py cslc`, or give --compiled-with"
            )
        head, body = sources or ({}, b"")
        with self.lock:
            self.write({**head, "kind": "runtime", "on_system": on_system}, body)
            self.runtimes += 1
            return self.runtimes - 1

    def add_compilation(self, words: Sequence[str], folder: Path) -> None:
        start = next((index for index, word in enumerate(words) if Path(word).name == "cslc"), None)
        if start is None:
            raise BadInput(f"this does not run cslc: {shlex.join(words)}")
        compilation = Compilation(words[start + 1 :], folder)
        self.compiled[compilation.output.resolve()] = compilation.sources()
        self.loaded.pop(compilation.output.resolve(), None)

    def notice_compiler(self, event: str, details: tuple[Any, ...]) -> None:
        """An audit hook, since many scripts start cslc themselves."""
        if event not in ("subprocess.Popen", "os.system"):
            return
        with contextlib.suppress(BadInput, OSError, ValueError):
            given, folder = (["sh", "-c", details[0]], None) if event == "os.system" else details[1:3]
            words = [os.fsdecode(word) for word in given]
            if words[1:2] == ["-c"]:
                # Only the shell knows what it will put in place of a variable.
                words = [] if re.search("[$`]", words[2]) else shlex.split(words[2])
            self.add_compilation(words, Path.cwd() / os.fsdecode(folder or "."))

    def finish(self) -> None:
        if os.getpid() != self.process:
            return
        self.write({"kind": "end", "frames": self.frames, "exit_status": self.exit_status})
        with contextlib.suppress(OSError), self.stream:
            os.fsync(self.stream.fileno())
        if self.runtimes == 0:
            self.file.unlink()
            say(f"the script loaded no SdkRuntime, so there is no {self.file.name}")


def caller() -> str:
    frame, ours = sys._getframe(1), globals()
    while frame.f_globals is ours and frame.f_back is not None:
        frame = frame.f_back
    return f"{frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}"


def argument_word(value: Any) -> int:
    if isinstance(value, float):
        value = np.float32(value)
    if isinstance(value, np.generic) and value.itemsize <= 4:
        return int(value.view(f"u{value.itemsize}"))
    return operator.index(value) & 0xFFFFFFFF


def host_words(array: Any, *shape: int) -> NDArray[np.uint32]:
    """The start of an array's memory, which is what the SDK copies."""
    words = np.asarray(array).ravel(order="K")[: math.prod(shape)]
    if words.itemsize != 4 or words.size != math.prod(shape):
        raise ValueError("the array does not fit the copy")
    return words.view(np.uint32)


class RecordedTask:
    def __init__(self, runtime: RecordedRuntime, task: Any, call: int, reads: bool = False) -> None:
        self.runtime, self.task, self.call, self.reads = runtime, task, call, reads

    def wait(self) -> Any:
        result = self.task.wait()
        self.runtime._finished(self)
        return result

    def done(self) -> bool:
        return self.runtime._polled(self, self.task.done())


class RecordedRuntime:
    """Stands in for an SdkRuntime. A subclass names the real class and the recorder."""

    _real_class: Any
    _recorder: Recorder
    _is_appliance: bool

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self._real = self._real_class(*arguments, **keywords)
        given = [*arguments, None, None]
        artifact = keywords.get("bindir", keywords.get("artifact_path", given[0]))
        artifact = getattr(artifact, "path", artifact)
        self._artifact = Path(artifact).resolve() if isinstance(artifact, (str, os.PathLike)) else None
        if self._is_appliance:
            self._on_system = not keywords.get("simulator", given[1])
        else:
            platform = keywords.get("platform", given[1])
            self._on_system = bool(keywords.get("cmaddr") or (platform and platform.is_system()))
        enums = importlib.import_module(APPLIANCE_ENUMS if self._is_appliance else RUNTIME_MODULE)
        self._column_major, self._half_words = enums.MemcpyOrder.COL_MAJOR, enums.MemcpyDataType.MEMCPY_16BIT
        self._number: int | None = None
        self._stopped = False
        self._names: dict[int, str] = {}
        self._calls = 0
        self._awaited = -1
        # The reads under way, oldest first, by their arrays' memory: a second read into one spoils the first.
        self._reads: dict[tuple[int, int], tuple[RecordedTask, Any, int]] = {}

    def __getattr__(self, name: str) -> Any:
        if name == "_real":
            raise AttributeError(name)
        if name in ("send", "receive", "receive_tofile"):
            self._unrecorded(name)
        return getattr(self._real, name)

    def load(self) -> None:
        self._real.load()
        self._begin()

    def start(self) -> None:
        self._real.start()
        self._begin()

    def __enter__(self) -> RecordedRuntime:
        self._real.__enter__()
        self._begin()
        return self

    def __exit__(self, *error: Any) -> Any:
        if error[0] is not None or self._stopped:
            return self._real.__exit__(*error)
        return self._stop(functools.partial(self._real.__exit__, *error))

    def stop(self) -> Any:
        return self._stop(self._real.stop)

    def get_id(self, symbol: str) -> Any:
        number = self._real.get_id(symbol)
        self._names[number] = symbol
        return number

    def launch(self, symbol: str, *arguments: Any, **keywords: Any) -> Any:
        call = functools.partial(self._real.launch, symbol, *arguments, **keywords)
        return self._perform("launch", call, self._launches(symbol, arguments), not keywords.get("nonblock"))

    def call(self, symbol: str, args: Any, **keywords: Any) -> Any:
        call = functools.partial(self._real.call, symbol, args, **keywords)
        return self._perform("call", call, self._launches(symbol, args), not keywords.get("nonblock"))

    def _copy(self, method: str, *given: Any, **keywords: Any) -> Any:
        names = ["dest", "src", "px", "py", "w", "h", "elem_per_pe", "row_stride", "col_stride"]
        arguments = {**dict(zip(names, given)), **keywords}
        call = functools.partial(getattr(self._real, method), *given, **keywords)
        into = arguments.get("dest") if method == "memcpy_d2h" else None
        return self._perform(method, call, self._copies(method, arguments), not keywords.get("nonblock"), into)

    memcpy_h2d = functools.partialmethod(_copy, "memcpy_h2d")
    memcpy_d2h = functools.partialmethod(_copy, "memcpy_d2h")
    memcpy_h2d_rowbcast = functools.partialmethod(_copy, "memcpy_h2d_rowbcast")
    memcpy_h2d_colbcast = functools.partialmethod(_copy, "memcpy_h2d_colbcast")
    memcpy_h2d_stride = functools.partialmethod(_copy, "memcpy_h2d_stride")

    def task_wait(self, task: RecordedTask) -> None:
        self._real.task_wait(task.task)
        self._finished(task)

    def is_task_done(self, task: RecordedTask) -> bool:
        return self._polled(task, self._real.is_task_done(task.task))

    def _begin(self) -> None:
        if self._number is None:
            self._number = self._recorder.add_runtime(self._artifact, self._on_system)

    def _write(self, head: Head, body: Any = b"") -> None:
        if self._number is not None:
            self._recorder.write({**head, "runtime": self._number}, body)

    def _unrecorded(self, method: str) -> None:
        say(f"{caller()}: this use of {method} cannot be recorded, so the recording cannot be played")
        self._write({"kind": "unrecorded", "name": f"{method} at {caller()}"})

    def _add_call(self, head: Head, body: Any, blocking: bool) -> None:
        seconds = round(time.perf_counter() - self._recorder.start, 6)
        self._write({**head, "blocking": blocking, "place": caller(), "time": seconds}, body)
        self._calls += self._number is not None

    def _launches(self, symbol: str, arguments: Any) -> Iterator[tuple[Head, Any]]:
        yield {"kind": "launch", "name": str(symbol), "arguments": [argument_word(each) for each in arguments]}, b""

    def _name_of(self, symbol: int) -> str:
        if symbol not in self._names and self._artifact is not None:
            for entry in json.loads((self._artifact / "bin/out_rpc.json").read_bytes())["rpc_symbols"]:
                self._names[entry["id"]] = entry["name"]
        return self._names[symbol]

    def _copies(self, method: str, given: dict[str, Any]) -> Iterator[tuple[Head, Any]]:
        """Broadcasts and strided copies are recorded as the plain copies that they amount to."""
        reads = method == "memcpy_d2h"
        array, target = (given["dest"], given["src"]) if reads else (given["src"], given["dest"])
        x, y, w, h, count, target = map(
            operator.index, (*(given[name] for name in ("px", "py", "w", "h", "elem_per_pe")), target)
        )
        if min(x, y, w, h, count, target) < 0 or max(x, y, w, h) > 1 << 14 or (given["streaming"] and target > 255):
            raise ValueError("no device can take this copy")
        head = {
            "kind": "read" if reads else "write",
            **({"color": target} if given["streaming"] else {"name": self._name_of(target)}),
            "region": [x, y, w, h],
            "elements": count,
            "column_major": bool(given["order"] == self._column_major),
            "half_words": bool(given["data_type"] == self._half_words),
        }
        order: Any = "F" if head["column_major"] else "C"
        if method == "memcpy_h2d_stride":
            rows, columns = range(y, y + h, given["col_stride"]), range(x, x + w, given["row_stride"])
            shape = (len(rows), len(columns), count)
            values = host_words(array, *shape).reshape(shape, order=order)
            for row, column in np.ndindex(shape[:2]):
                yield {**head, "region": [columns[column], rows[row], 1, 1]}, values[row, column].tobytes()
            return
        shape = (1 if method.endswith("colbcast") else h, 1 if method.endswith("rowbcast") else w, count)
        words = host_words(array, *shape)
        if shape != (h, w, count):
            words = np.broadcast_to(words.reshape(shape, order=order), (h, w, count)).ravel(order)
        yield head, b"" if reads else words.data

    def _perform(
        self, method: str, call: Callable[[], Any], frames: Iterator[tuple[Head, Any]], blocking: bool, into: Any = None
    ) -> Any:
        """A call is written down before it is made, so that a recording shows the one that never returned."""
        try:
            described = list(frames)
        except (TypeError, ValueError, LookupError, OSError):
            result = call()  # the SDK will nearly always refuse it too
            self._unrecorded(method)
            return result and RecordedTask(self, result, -1)
        first = self._calls
        for index, (head, body) in enumerate(described, 1):
            self._add_call(head, body, blocking and index == len(described))
        try:
            result = call()
        except Exception as error:
            for number in range(first, self._calls):
                self._write({"kind": "raised", "call": number, "message": f"{type(error).__name__}: {error}"[:2000]})
            raise
        task = RecordedTask(self, result, self._calls - 1, into is not None)
        if into is not None:
            count = math.prod(head["region"][2:]) * head["elements"]
            memory = (np.asarray(into).__array_interface__["data"][0], count)
            if any(start == memory[0] and size != count for start, size in self._reads):
                self._unrecorded("pending reads of different sizes into one array")
            self._reads.pop(memory, None)
            self._reads[memory] = (task, into, count)
        if blocking:
            self._collect(task.call if task.reads or method == "stop" else -1)
        return None if result is None else task

    def _stop(self, call: Callable[[], Any]) -> Any:
        self._stopped = True
        task = self._perform("stop", call, iter([({"kind": "stop"}, b"")]), True)
        return task and task.task

    def _polled(self, task: RecordedTask, done: bool) -> bool:
        if done:
            self._finished(task)
        return done

    def _finished(self, task: RecordedTask) -> None:
        if task.call > self._awaited:
            self._awaited = task.call
            self._add_call({"kind": "wait", "call": task.call}, b"", True)
        self._collect(task.call if task.reads else -1)

    def _collect(self, last_finished: int) -> None:
        """Records the reads that have finished, before the script can touch their arrays.

        Reads finish in order. Whether other calls wait for them is not documented, so then the SDK is asked.
        """
        while self._reads:
            memory, (task, array, count) = next(iter(self._reads.items()))
            if task.call > last_finished and (last_finished >= 0 or not self._real.is_task_done(task.task)):
                return
            del self._reads[memory]
            self._write({"kind": "words", "call": task.call}, host_words(array, count).data)


def noting_compiles(compile_method: Callable[..., Any]) -> Callable[..., Any]:
    """Appliance scripts compile in one process and run in another, so the sources go in a note."""

    @functools.wraps(compile_method)
    def compile_and_note(self: Any, app_path: Any, csl_main: str, options: str, *more: Any, **keywords: Any) -> Any:
        artifact = compile_method(self, app_path, csl_main, options, *more, **keywords)
        try:
            compilation = Compilation([csl_main, *shlex.split(options)], Path(app_path).absolute())
            write_note(Path(artifact), compilation.sources())
        except (BadInput, OSError) as error:
            say(f"cannot note the sources of {artifact}: {error}")
        return artifact

    return compile_and_note


def swap_runtimes(recorder: Recorder) -> None:
    """The container's SDK has the first module, and the appliance's the second."""
    errors = []
    for name in (RUNTIME_MODULE, APPLIANCE_MODULE):
        try:
            module: Any = importlib.import_module(name)
        except ImportError as error:
            errors.append(error)
            continue
        is_appliance = name == APPLIANCE_MODULE
        if hasattr(module, "SdkRuntime"):
            fields = {"_real_class": module.SdkRuntime, "_recorder": recorder, "_is_appliance": is_appliance}
            module.SdkRuntime = type("SdkRuntime", (RecordedRuntime,), fields)
        if hasattr(module, "SdkCompiler"):
            module.SdkCompiler.compile = noting_compiles(module.SdkCompiler.compile)
    if len(errors) == 2:
        raise BadInput(f"cannot import the SDK ({errors[0]}); start the agent with cs_python")


def run_script(script: str, arguments: Sequence[str]) -> int:
    """As Python would. Gives the exit status."""
    sys.argv = [script, *arguments]
    sys.path[0] = str(Path(script).resolve().parent)
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) & 0xFF
        print(leaving.code, file=sys.stderr)
        return 1
    except BaseException as error:
        sys.last_value = error
        trace = error.__traceback__
        while trace is not None and trace.tb_frame.f_code.co_filename != script:
            trace = trace.tb_next
        traceback.print_exception(type(error), error, trace)
        return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1
    return 0


def record(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser("agent.py record", description="Runs a host script, and records its calls.")
    parser.add_argument(
        "--compiled-with",
        action="append",
        default=[],
        metavar="'cslc ARG...'",
        help="the command that compiled the program, if `agent.py cslc` did not; it is not run again",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="the recording, which must not exist yet")
    parser.add_argument("script", metavar="SCRIPT")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARG")
    options = parser.parse_args(arguments)
    if not Path(options.script).is_file():
        raise BadInput(f"there is no script {options.script}; the order is: record FILE SCRIPT [ARG]...")

    recorder = Recorder(options.file, [options.script, *options.arguments])
    atexit.register(recorder.finish)  # it runs after the script's own handlers and threads
    for command in options.compiled_with:
        recorder.add_compilation(shlex.split(command), Path.cwd())
    swap_runtimes(recorder)
    sys.addaudithook(recorder.notice_compiler)
    recorder.exit_status = run_script(options.script, options.arguments)
    return recorder.exit_status or (2 if recorder.broken else 0)


def main(arguments: Sequence[str]) -> int:
    commands = {"record": record, "cslc": cslc}
    try:
        if arguments and arguments[0] in commands:
            return commands[arguments[0]](arguments[1:])
        return serve(arguments)
    except (BadInput, OSError) as error:
        say(str(error))
        return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
