"""Scenarios through --device agent:COMMAND, and every way in which that can go wrong."""

import ast
import io
import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

SMALL = ("--set", "device.width=3", "--set", "device.height=2", "--set", "device.channels=1")


@pytest.fixture
def command(program, agent_file):
    def build(fault=None, *options):
        script = [Path(__file__).with_name("unruly_sdk.py"), agent_file, fault] if fault else [agent_file]
        return shlex.join(map(str, [program, "exec", "--", "cs_python", *script, *options]))

    return build


@pytest.fixture(autouse=True)
def _leaves_nothing_behind(tmp_path, monkeypatch):
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    yield
    assert not running()
    assert not list(scratch.glob("tickmesh-agent-*"))


def events():
    return Path("sdk.log").read_text().splitlines() if Path("sdk.log").exists() else []


def running():
    return [event for event in events() if event.startswith("pid ") and Path("/proc", event[4:]).exists()]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_agent_is_one_file_for_python_3_8_and_numpy(cli, agent_file):
    tree = ast.parse(agent_file.read_text(), feature_version=(3, 8))
    assert Path(cli("agent", "--path").stdout.strip()).read_text() == agent_file.read_text()
    imported = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    assert imported - sys.stdlib_module_names == {"numpy"}


@pytest.mark.parametrize("scenario", ["memcpy_d2h", "stream_loopback"])
def test_a_run_gives_the_models_cycles_as_hardware_with_no_truth(cli, command, scenario):
    result = cli("run", scenario, *SMALL, "--device", "agent:" + command(), "--out", "far", "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["verified_words"] > 0
    assert json.loads(Path("far/run.json").read_text())["origin"] == "hardware"
    assert not list(Path("far").glob("truth*"))
    assert cli("run", scenario, *SMALL, "--out", "near").returncode == 0
    np.testing.assert_array_equal(np.load("far/perf_cycles.npy"), np.load("near/perf_cycles.npy"))


def test_chatter_and_replies_in_small_pieces_do_no_harm(cli, command):
    device = f"agent:echo Welcome; {command('none')} | env -u LD_PRELOAD dd bs=7 status=none"
    result = cli("run", "add_u32", *SMALL, "--device", device, "--json")
    assert json.loads(result.stdout)["passed"], result.stderr
    for words in ("Welcome", "python chatter", "C chatter", "child chatter"):
        assert words in result.stderr
    assert events().count("stop") == 1


@pytest.mark.parametrize(
    ("fault", "pipe", "complaint"),
    [
        ("raise", "", "the wafer is on fire"),
        ("none", " | env -u LD_PRELOAD dd bs=1 count=150 status=none", "dropped in the middle of a reply"),
        ("none", " | stdbuf -o0 tr w W", "reply was damaged"),
    ],
)
def test_a_failure_is_named_and_the_device_is_stopped(cli, command, fault, pipe, complaint):
    result = cli("run", "add_u32", *SMALL, "--device", f"agent:{command(fault)}{pipe}", "--out", "run")
    assert (result.returncode, complaint in result.stderr) == (1, True), result.stderr
    assert "stop" in events()
    assert not Path("run").exists()


def test_times_outlive_an_agent_that_dies_after_them(cli, command):
    result = cli("run", "add_u32", *SMALL, "--device", "agent:" + command("die"), "--out", "run", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["verified_words"]) == (1, 0)
    assert "exit status was 9" in report["findings"][0]["message"]
    assert np.load("run/perf_cycles.npy").all()


@pytest.mark.parametrize(
    ("fault", "number"), [("stall", signal.SIGINT), ("stall", signal.SIGKILL), ("freeze", signal.SIGTERM)]
)
def test_nothing_outlives_a_signal_while_the_sdk_is_stuck(program, command, fault, number):
    device = "agent:" + command(fault, "--stop-timeout", "0.2" if fault == "freeze" else "20")
    with subprocess.Popen([program, "run", "add_u32", *SMALL, "--device", device], stderr=subprocess.PIPE) as process:
        wait_until(lambda: "stalled" in events())
        process.send_signal(number)
        errors = process.stderr.read()  # until every process has let go of it
    assert ("stop" in events(), b"did not stop" in errors) == (fault == "stall", fault == "freeze")
    assert process.returncode == (-number if number == signal.SIGKILL else 1)


def answering(agent, *frames):
    """A command that gives these replies, whatever it is asked."""
    with Path("replies").open("wb") as stream:
        for frame in frames:
            agent.write_frame(stream, *frame)
    return "agent:cat replies; cat > requests"


GREETED = [({"kind": "hello", "protocol": 1},), ({"kind": "opened", "on_system": True},)]


@pytest.mark.parametrize(
    ("frames", "status", "complaint"),
    [
        ([], 2, "silent for 0.1 s while starting"),
        ([({"kind": "hello", "protocol": 2},)], 2, "speaks protocol 2"),
        (GREETED, 1, "silent for 1 s while it ran 4 calls"),
        ([*GREETED, ({"kind": "words", "buffer": 0}, b"1234")], 1, "sent 4 bytes"),
        ([*GREETED, ({"kind": "words", "buffer": 0}, bytes(100))], 1, "claims 100 bytes"),
        ([*GREETED, ({"kind": "done", "seconds": 1},)], 1, "wrong order"),
    ],
)
def test_a_silent_or_confused_agent_is_found_out(cli, agent, frames, status, complaint):
    timeout = complaint.split()[2] if "silent" in complaint else "60"
    result = cli("run", "add_u32", *SMALL, "--device", answering(agent, *frames), "--device-timeout", timeout)
    assert (result.returncode, complaint in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--device", "agent:exit 3"], "exit status was 3"),
        (["--device", "agent:"], "not a known device"),
        (["--device", "replay:file"], "goes with exec"),
        (["--device", "agent:true", "--engine", "rtl"], "--engine works only with --device sim"),
        (["--device", "agent:true", "--device-timeout", "0"], "must be above 0"),
    ],
)
def test_bad_usage_is_refused(cli, options, complaint):
    result = cli("run", "add_u32", *options)
    assert (result.returncode, complaint in result.stderr) == (2, True), result.stderr


def test_the_compiler_gets_a_whole_fabric_for_a_system_and_its_errors_come_back(cli, command):
    device = "agent:" + command(None, "--cmaddr", "unused", "--cslc", "sh -c 'echo no good; exit 1'")
    result = cli("run", "add_u32", "--set", "device.profile=wse3", "--device", device)
    assert result.returncode == 2
    for words in ("no good", "--arch=wse3", "--fabric-dims=762,1172", "--fabric-offsets=4,1"):
        assert words in result.stderr


def test_a_request_cannot_write_outside_the_scratch_folder(agent, tmp_path):
    head = {"layout": "a.csl", "import_paths": [], "flags": [], "files": ["a.csl"], "sizes": [1]}
    for change in ({"files": ["../out"]}, {"files": ["a/../../out"]}, {"files": [str(tmp_path / "out")]}):
        with pytest.raises(agent.BadInput, match="does not stay inside"):
            agent.unpack(agent.Sources(head | change, b"x"), tmp_path / "scratch")
    assert not Path("out").exists()
    with pytest.raises(agent.BadInput, match="not a flag"):
        agent.unpack(agent.Sources(head | {"flags": ["-o=elsewhere"]}, b"x"), tmp_path / "scratch")


def test_timed_calls_travel_in_one_batch_with_each_buffer_once(cli, agent, command):
    device = f"agent:tee requests | {command()}"
    assert cli("run", "memcpy_h2d", *SMALL, "--set", "benchmark.cold_iters=0", "--device", device).returncode == 0
    stream, frames = io.BytesIO(Path("requests").read_bytes()), []
    while stream.tell() < len(stream.getbuffer()):
        frames.append(agent.read_frame(stream))
    names = [head.get("name") for head, _ in frames]
    timed = frames[names.index("f_tic") + 1 : names.index("f_toc")]
    assert "go" not in [head["kind"] for head, _ in timed]
    assert [bool(body) for head, body in timed if head["kind"] == "write"] == [True] * 4 + [False] * 6


def once(command):
    return f"agent:test -e used && exit 7; touch used; {command}"


def test_bench_keeps_its_finished_rows(cli, command):
    sweep = ("--sweep", "benchmark.words=2,4,8", "--benchmark_out", "rows.json")
    result = cli("bench", "memcpy_h2d", *SMALL, *sweep, "--device", once(command()), "--json")
    assert (result.returncode, "exit status was 7" in result.stderr) == (1, True)
    for report in (json.loads(result.stdout), json.loads(Path("rows.json").read_text())):
        assert report["context"]["origin"] == "hardware"
        assert [row.get("error_message") for row in report["benchmarks"]] == [None, "failed", "not run"]
        assert report["benchmarks"][0]["device_mean_cycles"] > 0


def test_regress_holds_a_system_to_the_models_results_and_resumes(cli, command):
    Path("suite").mkdir()
    shipped = Path(__file__).parents[3] / "configs/scenarios/add_u32.toml"
    Path("suite/add.toml").write_text(
        shipped.read_text().partition("[sweep]")[0] + '[sweep]\n"device.width" = [2, 3]\n'
    )
    assert cli("regress", "suite", "--update").returncode == 0
    on_system = ("regress", "suite", "--resume", "--device", once(command()))
    assert cli(*on_system).returncode == 1
    Path("used").unlink()
    resumed = cli(*on_system)
    assert (resumed.returncode, "1 of 2 cases are finished" in resumed.stderr) == (0, True), resumed.stdout
    assert "only with --device sim" in cli(*on_system, "--update").stderr


def test_a_start_that_a_system_never_wrote_fails_the_run(cli, command):
    result = cli("run", "add_u32", *SMALL, "--set", 'timing.start=["f_add"]', "--device", "agent:" + command())
    assert (result.returncode, "[unwritten]" in result.stdout) == (1, True)


def test_regress_keeps_a_systems_notices_and_its_results_apart(cli, command):
    words = ["regress", "add_u32", "--case", "add_u32/128", "--out", "kept", "--device", "agent:" + command()]
    assert "--cmaddr" in cli(*words).stderr
    assert [folder.name for folder in Path("kept").iterdir()] == ["hardware"]
    assert "one program at a time" in cli(*words, "--jobs", 2).stderr
