"""A full disk, a kill or a second writer leaves earlier files as they were, and no process outlives its command."""

import json
import os
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

import tickmesh

ROOT = Path(__file__).parents[2]
COMPILE = ["cslc", ROOT / "configs/kernels/add_u32/layout.csl", "--memcpy", "--params=height:1,words:4,sync_corner:0"]

# Each command, and the option that makes it write something else the second time.
WRITERS = {
    "run folder": (["run", "add_u32", "--out", "run"], "--set=device.width={}"),
    "report": (["run", "add_u32", "--report", "page.html"], "--set=device.width={}"),
    "table": (["bench", "empty_launch", "--benchmark_out=rows.json"], "--sweep=device.width={}"),
    "VCD": (["run", "empty_launch", "--wave", "wave.vcd"], "--set=device.width={}"),
    "timeline": (["run", "empty_launch", "--trace", "timeline.pftrace"], "--set=device.width={}"),
    "compile folder": (COMPILE, "--params=width:{}"),
}


def files():
    return {file: file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def files_of_at_most(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_keeps_what_was_there(cli, name):
    words, option = WRITERS[name]
    assert cli(*words, option.format(2)).returncode == 0
    earlier = files()
    done = cli(*words, option.format(3), preexec_fn=files_of_at_most(max(map(len, earlier.values())) // 2))
    assert done.returncode == 2
    assert "cannot write" in done.stderr
    assert files() == earlier


def test_a_full_disk_keeps_the_earlier_fst_file(cli):
    Path("wave.fst").write_text("earlier")
    assert cli("run", "empty_launch", "--wave=wave.fst", preexec_fn=files_of_at_most(1000)).returncode == 2
    assert Path("wave.fst").read_text() == "earlier"


def test_one_trace_that_cannot_be_written_does_not_cost_another(cli):
    few = ["--cycles=0:1", "--region=0,0,1,1"]
    assert cli("run", "empty_launch", "--wave=/dev/full", "--trace=kept.pftrace", *few).returncode == 2
    assert Path("kept.pftrace").stat().st_size > 0


def test_a_kill_keeps_the_earlier_waveform(program):
    Path("wave.vcd").write_text("earlier")
    with subprocess.Popen([program, "run", "add_u32", "--wave=wave.vcd", "--set=benchmark.iters=100000"]) as run:
        while run.poll() is None and not any(file.stat().st_size for file in Path().glob("wave.vcd.*.partial")):
            time.sleep(0.005)
        run.kill()
    assert run.returncode == -signal.SIGKILL
    assert Path("wave.vcd").read_text() == "earlier"


def test_compilers_at_once_leave_one_whole_folder(program):
    compilers = [subprocess.Popen([program, *COMPILE, f"--params=width:{width}"]) for width in range(1, 9)]
    assert [compiler.wait() for compiler in compilers] == [0] * 8
    assert tickmesh.Device("out").shape[1] == int(json.loads(Path("out/out.json").read_text())["params"]["width"])
    assert len(files()) == 3


def test_a_file_that_is_replaced_stays_private_and_linked(cli):
    Path("private.html").touch(0o600)
    Path("link.html").symlink_to("private.html")
    assert cli("run", "empty_launch", "--report=link.html").returncode == 0
    assert "<html" in Path("private.html").read_text()
    assert Path("private.html").stat().st_mode & 0o777 == 0o600


def test_a_command_ends_when_its_supervisor_is_killed(program):
    words = [program, "exec", "--", "sh", "-c", "echo $PPID; exec sleep 60"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as run:
        os.kill(int(run.stdout.readline()), signal.SIGKILL)
        closed, _, _ = select.select([run.stdout], [], [], 20)
        assert closed
