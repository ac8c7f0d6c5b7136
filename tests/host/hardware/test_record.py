"""Recording unchanged host scripts, and answering them from the recording with --device replay:FILE."""

import json
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("project")

OPENING = """
import os, subprocess, sys
import numpy as np
from cerebras.sdk.runtime.sdkruntimepybind import *
plain = dict(streaming=False, data_type=MemcpyDataType.MEMCPY_32BIT, order=MemcpyOrder.COL_MAJOR, nonblock=False)
def started(folder="out"):
    runner = SdkRuntime(folder)
    runner.load()
    runner.run()
    return runner, runner.get_id("values")
def show(runner, values, **changes):
    back = np.zeros(24, np.float32)
    runner.memcpy_d2h(back, values, 0, 0, 3, 2, 4, **(plain | changes))
    print(back.tolist())
"""


@pytest.fixture
def record(cli, agent_file):
    def run(body, *options, file="new.tmrec"):
        Path("script.py").write_text(OPENING + body)
        return cli("exec", "--", "cs_python", agent_file, "record", *options, file, "script.py")

    return run


@pytest.fixture
def answer(cli):
    def run(*words, options=(), file="run.tmrec"):
        return cli("exec", "--device", f"replay:{file}", *options, "--", "cs_python", *words)

    return run


def edit(file, old, new):
    assert old in Path(file).read_text()
    Path(file).write_text(Path(file).read_text().replace(old, new))


def test_a_script_is_answered_by_the_recording_and_not_by_the_model(cli, answer):
    edit("lib/work.csl", "*=", "+=")
    assert cli("cslc", "src/layout.csl", "--params=count:5", "--memcpy").returncode == 0
    result = answer("run.py", "2")
    assert (result.returncode, result.stdout) == (0, Path("run.txt").read_text())
    assert "sum 552.0" in result.stdout
    assert "work.csl is not as it was recorded" in result.stderr
    assert "the param count is 5, but was 4" in result.stderr


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("float(sys.argv[1])", "3.0", "at call 2 (run.py:18): it asks to launch scale(0x40400000, 0xffff), where"),
        ("arange(24,", "arange(1, 25,", "other data to 'values': element 0 on PE (0,0) is 0x3f800000, but was 0x0"),
        ('runner.memcpy_d2h(took, symbols["took"]', 'runner.memcpy_d2h(took, symbols["end"]', "has: read 'took'"),
        ("runner.stop()", "", "it ends where the recording has: stop"),
        ("runner.stop()", "runner.stop(); SdkRuntime('out').load()", "it loads runtime 2"),
        ("runner.load()", "sys.exit()", "does not play runtime 1 to its end"),
    ],
)
def test_a_departure_is_named(answer, old, new, complaint):
    edit("run.py", old, new)
    result = answer("run.py", "2")
    assert (result.returncode, complaint in result.stderr) == (1, True), result.stderr


def test_other_data_can_be_allowed(answer):
    edit("run.py", "arange(24,", "arange(1, 25,")
    result = answer("run.py", "2", options=["--any-data"])
    assert (result.returncode, "sum 552.0" in result.stdout, "writes other data" in result.stderr) == (0, True, True)


def test_every_kind_of_call_in_two_runtimes_plays_back(cli, record, answer):
    recorded = record("""
subprocess.run(["cslc", "src/layout.csl", "--params=count:4", "--memcpy", "-o=own"], check=True)
runner, values = started("own")
data = np.arange(24, dtype=np.float32)
runner.memcpy_h2d_rowbcast(values, data[:8], 0, 0, 3, 2, 4, **plain)
show(runner, values)
runner.memcpy_h2d_colbcast(dest=values, src=data[:12], px=0, py=0, w=3, h=2, elem_per_pe=4, **plain)
runner.memcpy_h2d_stride(values, data[8:], 0, 0, 3, 2, 4, 2, 1, **plain)
try:
    runner.launch("no_such_function", nonblock=False)
except RuntimeError:
    pass
same = np.zeros(24, np.float32)
for _ in range(2):
    runner.call("scale", [np.float32(3), np.int16(1)], nonblock=True)
    task = runner.memcpy_d2h(same, values, 0, 0, 3, 2, 4, **(plain | {"nonblock": True}))
while not runner.is_task_done(task):
    pass
print(same.tolist())
second, _ = started()
show(second, values)
second.stop()
runner.stop()
""")
    assert (recorded.returncode, recorded.stderr) == (0, "")
    assert answer("script.py", file="new.tmrec").stdout == recorded.stdout
    shutil.rmtree("src")
    report = json.loads(cli("replay", "new.tmrec", "--json").stdout)
    assert [finding["kind"] for finding in report["findings"]] == ["raised"]
    assert [runtime["reads"][0]["reads"] for runtime in report["runtimes"]] == [2, 1]


def test_an_appliance_script_is_recorded_with_sources_from_an_earlier_process(cli, record):
    compile_it = """
from cerebras.sdk.client import SdkCompiler
with SdkCompiler() as compiler:
    print(compiler.compile("src", "layout.csl", "--params=count:4 --memcpy", "."))
"""
    artifact = record(compile_it).stdout.strip()
    assert not Path("new.tmrec").exists()
    run_it = f"""
from cerebras.sdk import client
with client.SdkRuntime({artifact!r}, simulator=True) as runner:
    runner.launch("scale", 2.0, np.int16(0), nonblock=True).wait()
    show(runner, runner.get_id("values"), nonblock=True)
"""
    assert record(run_it).returncode == 0
    assert cli("replay", "new.tmrec").returncode == 0


def test_a_note_does_not_outlast_another_compile(cli, record):
    assert cli("cslc", "src/layout.csl", "--params=count:6", "--memcpy").returncode == 0
    body = "runner, values = started()\nshow(runner, values)\nrunner.stop()"
    assert "will need --program" in record(body).stderr
    assert "lacks the sources" in cli("replay", "new.tmrec").stderr
    assert cli("replay", "new.tmrec", "--program", "out").returncode == 0
    record(body, "--compiled-with", "cslc src/layout.csl --params count:6 --memcpy", file="told.tmrec")
    assert cli("replay", "told.tmrec").returncode == 0


def test_an_earlier_recording_is_never_touched(record):
    before = Path("run.tmrec").read_bytes()
    result = record("print('ran')", file="run.tmrec")
    assert (result.returncode, result.stdout, "exists" in result.stderr) == (2, "", True)
    assert Path("run.tmrec").read_bytes() == before


def test_a_killed_script_leaves_its_finished_calls(cli, record):
    assert record("runner, values = started()\nshow(runner, values)\nos.kill(os.getpid(), 9)").returncode == 137
    refused = cli("replay", "new.tmrec")
    assert (refused.returncode, "cut off after 1 calls" in refused.stderr) == (2, True)
    report = json.loads(cli("replay", "new.tmrec", "--partial", "--json").stdout)
    assert (report["whole"], report["runtimes"][0]["reads"][0]["elements"]) == (False, 24)


def test_a_full_disk_ends_the_recording_but_not_the_script(cli, record):
    result = record("""
import resource
runner, values = started()
resource.setrlimit(resource.RLIMIT_FSIZE, (os.path.getsize("new.tmrec") + 30, -1))
show(runner, values)
resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
runner.stop()
""")
    assert (result.returncode, "0.0" in result.stdout, "cannot go on recording" in result.stderr) == (2, True, True)
    assert "cut off" in cli("replay", "new.tmrec").stderr


@pytest.mark.parametrize(
    "body",
    [
        'os.putenv("N", "4"); os.system("cslc src/layout.csl --memcpy -o new --params count:$N")',
        """
subprocess.run("cslc src/layout.csl --memcpy -o new --params count:4".split())
started("new")[0].stop()
open("again.sh", "w").write("cslc src/layout.csl --memcpy -o new --params count:5")
subprocess.run(["sh", "again.sh"])
""",
    ],
    ids=["a shell variable", "compiled again unseen"],
)
def test_sources_that_may_be_wrong_are_not_recorded(record, body):
    assert "nothing says how" in record(body + '\nstarted("new")[0].stop()').stderr


def test_a_replay_names_the_calls_after_a_read_that_never_finished(cli, record):
    record("""
runner, values = started()
show(runner, values)
runner.memcpy_d2h(np.zeros(6, "f4"), values, 0, 0, 3, 2, 1, **(plain | dict(nonblock=True)))
""")
    assert "the last 1 of the calls are left out" in cli("replay", "new.tmrec").stdout
