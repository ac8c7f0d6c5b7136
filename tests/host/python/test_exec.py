"""tickmesh exec, from the outside."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

# As a user's shell has it: with nothing of ours in it.
CLEAN = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "TICKMESH_PROGRAM")}

SCRIPT = """
import sys
from cerebras.sdk.runtime.sdkruntimepybind import SdkRuntime
runtime = SdkRuntime(sys.argv[1])
runtime.load()
runtime.run()
runtime.launch(sys.argv[2], nonblock=False)
runtime.stop()
print("finished")
"""

LEAVES_AN_ORPHAN = "(setsid sleep 600 >/dev/null 2>&1 & echo $!)"


@pytest.fixture
def run(cli):
    Path("host.py").write_text(SCRIPT)
    return lambda *words: cli("exec", *words, env=CLEAN)


def ends_soon(pid):
    deadline = time.monotonic() + 20
    while Path(f"/proc/{pid}").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    return not Path(f"/proc/{pid}").exists()


def test_a_shell_script_compiles_and_runs(run, echo_source):
    layout, flags = echo_source
    result = run("--", "sh", "-ec", f"cslc {shlex.join([str(layout), *flags])}; cs_python host.py out stamp")
    assert (result.returncode, result.stdout, result.stderr) == (0, "finished\n", "")


def test_the_sdks_modules_exist_only_under_exec(run):
    probe = "import cerebras.sdk.runtime.sdkruntimepybind, tickmesh"
    assert run("--python", sys.executable, "--", "cs_python", "-c", probe).returncode == 0
    only_the_package = CLEAN | {"PYTHONPATH": os.environ["PYTHONPATH"].split(":")[0]}
    outside = subprocess.run([sys.executable, "-c", probe], env=only_the_package, capture_output=True, text=True)
    assert "No module named 'cerebras'" in outside.stderr


@pytest.mark.parametrize(("command", "status"), [("exit 0", 0), ("exit 7", 7), ("kill -KILL $$", 137)])
def test_the_commands_status_passes_through(run, command, status):
    assert run("--", "sh", "-c", command).returncode == status


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--"], "needs a command"),
        (["--", "no-such-program"], "cannot run 'no-such-program'"),
        (["--set", "clock.skw=none", "--", "touch", "ran"], "did you mean 'clock.skew'"),
        (["--engine", "fast", "--", "touch", "ran"], "native, rtl, lockstep"),
    ],
)
def test_bad_usage_runs_nothing(run, words, complaint):
    result = run(*words)
    assert result.returncode == 2
    assert complaint in result.stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize("ending", ["", "; true", "; exit 5"])
def test_a_hang_exits_1_whatever_the_script_does_next(run, echo, ending):
    result = run("--", "sh", "-c", f"cs_python host.py '{echo}' hang{ending}")
    assert result.returncode == 1
    assert "unblock_cmd_stream" in result.stderr


def test_settings_reach_the_script_from_any_folder(run, echo):
    command = f"mkdir inner; cd inner; cs_python ../host.py '{echo}' spin"
    result = run("--set", "simulator={ cycle_limit = 123456 }", "--", "sh", "-c", command)
    assert result.returncode == 1
    assert "123456" in result.stderr


def counter_reads(result):
    assert result.returncode == 0, result.stderr
    return [runtime["counter_reads"] for runtime in json.loads(result.stdout)["runtimes"]]


def test_skew_changes_what_counters_read_and_never_when(run, echo):
    def reads(skew):
        words = ["--json", "--truth", "--set", f"clock.skew={skew}", "--", "cs_python", "host.py", echo, "stamp"]
        return counter_reads(run(*words))[0]

    plain, skewed = reads("none"), reads("random")
    assert skewed["cycle"] == plain["cycle"]
    assert len(set(plain["value"])) == 1
    assert len(set(skewed["value"])) == 6
    assert ["pe.csl:" in source for source in plain["sources"]] == [True]


def test_the_settings_file_can_choose_each_runtimes_offsets(run, echo):
    Path("choose.py").write_text(
        "import json, os, pathlib\n"
        "file = pathlib.Path(os.environ['TICKMESH_SETTINGS'])\n"
        "file.write_text(json.dumps(json.loads(file.read_text()) | {'counter_offsets': [[0], [1000, 2**40]]}))\n"
    )
    twice = f"cs_python host.py '{echo}' stamp; " * 2
    first, second = counter_reads(run("--json", "--truth", "--", "sh", "-c", f"cs_python choose.py; {twice}"))
    for x, y, plain, offset in zip(first["x"], first["y"], first["value"], second["value"], strict=True):
        assert offset - plain == [1000, 2**40][(3 * y + x) % 2]


def test_a_missing_stop_is_reported(run, echo):
    Path("host.py").write_text(SCRIPT.replace("runtime.stop()", ""))
    assert "without stop()" in run("--", "cs_python", "host.py", echo, "stamp").stderr


def test_nothing_outlives_the_command(run):
    pid, settings = run("--", "sh", "-c", f"{LEAVES_AN_ORPHAN}; echo $TICKMESH_SETTINGS").stdout.split()
    assert not Path(f"/proc/{pid}").exists()
    assert not Path(settings).parent.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_a_signal_to_exec(program, tmp_path, number):
    words = [program, "exec", "--", "sh", "-c", f"{LEAVES_AN_ORPHAN}; exec sleep 600"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=CLEAN | {"TMPDIR": str(tmp_path)}) as process:
        orphan = int(process.stdout.readline())
        process.send_signal(number)
        assert process.wait(timeout=20) != 0
    assert ends_soon(orphan)


def test_a_device_that_is_never_stopped_still_reports_its_cycles(cli, kernel):
    kernel("")
    done = cli("exec", "--json", "--", "cs_python", "-c", "import tickmesh; tickmesh.Device('out').launch('run')")
    assert json.loads(done.stdout)["runtimes"][0]["simulated_cycles"] > 0
