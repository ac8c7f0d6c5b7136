"""Input past a limit of docs/limits.md is refused by name, within a cap on memory and on processor time."""

import os
import re
import resource
import struct
import zlib
from pathlib import Path

import pytest

import tickmesh

DEEP_KEY = "a." * 100_000 + "b = 1\n"
MESH = "--set device.width={0} --set device.height={0}"


@pytest.fixture
def refusal(cli):
    if "TICKMESH_SANITIZE" in os.environ:
        pytest.skip("AddressSanitizer cannot start under a cap on memory")

    def run(words, memory=resource.RLIMIT_AS, stack=8 << 20):
        def cap():
            resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
            resource.setrlimit(memory, (400 << 20, 400 << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

        done = cli(*words.split(), preexec_fn=cap)
        assert done.returncode == 2, done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"run empty_launch {MESH.format(100)} --engine rtl", "100x100 PEs needs .* or the native engine"),
        (f"run empty_launch {MESH.format(100)} --engine lockstep", "100x100 PEs needs .* or the native engine"),
        (f"run memcpy_h2d {MESH.format(100)} --set benchmark.words=6000 --set benchmark.buffers=1", "PEs needs"),
        (f"run empty_launch {MESH.format(280)} --wave w.vcd", "watching 280x280 PEs needs .* --region"),
        ("run empty_launch --set benchmark.iters=10000000", "needs"),
    ],
)
def test_a_run_that_cannot_fit_says_so_before_it_starts(refusal, words, message):
    said = refusal(words)
    assert re.search(message, said)
    assert "ulimit -v leaves" in said
    assert not list(Path().iterdir())


def test_threads_that_cannot_all_start_do_not_hang(refusal):
    mesh = "--set device.width=64 --set device.height=600 --set benchmark.words=16"
    assert "cannot start 4 threads" in refusal(f"run row_stream {mesh} --threads 4", stack=150 << 20)


def test_a_cap_on_data_counts_too(refusal):
    assert "ulimit -d leaves" in refusal(f"run empty_launch {MESH.format(100)} --engine rtl", resource.RLIMIT_DATA)


@pytest.mark.parametrize(
    ("words", "text", "message"),
    [
        ("run in.toml", DEEP_KEY, "nested more than 64 deep"),
        ("run in.toml", '",".' * 100_000 + "b = 1", "nested more than 64 deep"),
        ("run add_u32 --set device.profile=in.toml", DEEP_KEY, "nested more than 64 deep"),
        (f"run add_u32 --set x={{{'a.' * 50_000}b=1}}", "", "nested more than 64 deep"),
        ("run add_u32 --set benchmark.bytes=sum(a,99999999,1)", "", "a sum may have at most"),
        ("run add_u32 --set benchmark.bytes=sum(a,999999,sum(b,999999,1))", "", "a sum may have at most"),
        ("bench add_u32" + "".join(f" --sweep variables.v{n}=0,1,2,3,4,5,6,7,8,9" for n in range(9)), "", "100000"),
    ],
    ids=["key", "quoted key", "profile", "option", "sum", "nested sums", "sweep"],
)
def test_a_scenario_past_a_limit(refusal, words, text, message):
    Path("in.toml").write_text(text)
    assert message in refusal(words)


def test_an_array_larger_than_memory_is_not_read(refusal):
    header = b"{'descr': '<u8', 'fortran_order': False, 'shape': (7500, 7500)}"
    with Path("big.npy").open("wb") as file:
        file.write(b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header)
        file.truncate(file.tell() + 8 * 7500**2)
    assert "needs about 0.45 GB" in refusal("decode big.npy")


def test_a_compiled_program_that_claims_more_than_it_holds(kernel):
    kernel("")
    file = Path("out/bin/program.tickmesh")
    first_line, body = file.read_bytes().split(b"\n", 1)
    before_first_list = 1 + 2 + 4 * 4  # the byte order, the chip, the 16-bit float format, the rectangle
    body = body[:before_first_list] + struct.pack("<Q", 1 << 40)
    file.write_bytes(first_line.rsplit(b" ", 1)[0] + b" %d\n" % zlib.crc32(body) + body)
    with pytest.raises(tickmesh.InputError, match=f"claims a list of {1 << 40} items"):
        tickmesh.Device("out")


@pytest.mark.parametrize(
    "work",
    [
        "var a = @zeros([4000000]u16); while (true) { const b = a; a[0] += 1; }",
        'var s = "long"; for (@range(u16, 20)) |i| { s = @strcat(s, s); } while (true) { const t = @strcat(s); }',
    ],
    ids=["arrays", "strings"],
)
def test_endless_work_on_large_values(cli, work):
    Path("layout.csl").write_text(f"layout {{ {work} }}")
    done = cli("cslc", "layout.csl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (60, 60)))
    assert (done.returncode, "--max-inlined-iterations" in done.stderr) == (2, True)
