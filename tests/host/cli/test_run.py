import json
from pathlib import Path

import numpy as np
import pytest

MESH = ["--set", "device.width=13", "--set", "device.height=5"]


def files_in(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.mark.parametrize("scenario", ["memcpy_h2d", "stream_loopback"])
def test_numpy_finds_the_true_times_in_a_run_folder(report, scenario):
    result = report("run", scenario, *MESH, "--set", "clock.skew=edges", "--out", "new/run")
    arrays = {file.stem: np.load(file) for file in Path("new/run").glob("*.npy")}
    assert {name: (array.dtype.name, array.shape) for name, array in arrays.items()} == {
        "time_memcpy": ("float32", (5, 13, 3)),
        "time_ref": ("float32", (5, 13, 2)),
        "perf_cycles": ("uint64", (5, 13)),
        "truth_start": ("uint64", (5, 13)),
        "truth_end": ("uint64", (5, 13)),
    }
    start, end = arrays["truth_start"], arrays["truth_end"]
    stamps = arrays["time_memcpy"].view(np.uint16).reshape(5, 13, 2, 3) @ np.array([1, 2**16, 2**32])
    assert np.array_equal((stamps[..., 1] - stamps[..., 0]) % 2**48, end - start)
    assert np.array_equal(arrays["perf_cycles"], end - start)
    assert (result["width"], result["height"], result["repeats"], result["findings"]) == (13, 5, 10, [])
    assert result["mean_cycles"] == pytest.approx((end - start).mean() / 10, rel=1e-15)
    assert result["span_cycles"] == (end.max() - start.min()) / 10
    assert result["bytes_per_second"] == pytest.approx(result["bytes"] * 850e6 / result["span_cycles"])
    assert json.loads(Path("new/run/run.json").read_text())["origin"] == "simulated"


def test_a_run_is_the_same_bytes_on_any_engine_and_threads(report):
    small = ["run", "pair_exchange", "--set", "device={ width = 3, height = 4 }", "--set", "benchmark.words=8"]
    result = report(*small, "--out", "native")
    report(*small, "--out", "threads", "--threads", 2)
    report(*small, "--out", "rtl", "--engine", "rtl")
    report(*small, "--out", "reseeded", "--set", "clock.seed=2")
    assert files_in("native") == files_in("threads") == files_in("rtl") != files_in("reseeded")
    # Twelve calls, in which two columns of four send eight words one hop; and two syncs, up a tree of 12 and down.
    assert result["wavelet_hops"] == 12 * 2 * 4 * 8 + 2 * 2 * 11


def test_the_text_report_sets_decoded_beside_true(cli, report):
    span = f"{report('run', 'memcpy_h2d')['span_cycles']:.2f}"
    lines = [line.split() for line in cli("run", "memcpy_h2d").stdout.splitlines()]
    assert ["span", span, span, "0.00"] in lines
    assert lines[-1] == ["PASSED"]


@pytest.mark.parametrize("saved_as", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}])
@pytest.mark.parametrize("profile", ["wse2", "wse3"])
def test_the_documented_kernel_is_timed_and_verified(report, documented_files, saved_as, profile):
    documented_files("scenarios.md", Path("my kernel"), **saved_as)
    result = report("run", "my kernel/gemv.toml", "--set", f"device.profile={profile}")
    assert result["verified_words"] == 4 * 3 * 16
    assert result["span_cycles"] == result["truth"]["span_cycles"]


def test_wrong_data_fails(report, documented_files):
    documented_files("scenarios.md")
    result = report("run", "gemv.toml", "--set", "steps.timed=launch gemv(0.25)", status=1)
    assert [finding["kind"] for finding in result["findings"]] == ["wrong-data"]


def test_inputs_and_outputs_can_be_files(report):
    words = np.arange(-12, 12).reshape(2, 3, 4)
    np.save("sent.npy", words)
    np.save("received.npy", words[:, [1, 0, 2]])
    Path("files.toml").write_text("""
        device = { width = 3, height = 2 }
        benchmark.words = 4
        kernel.layout = "transfer/layout.csl"
        kernel.params = { width = 3, height = 2, words = 4, sync_corner = 0, pattern = 0 }
        inputs.sent = { type = "i32", file = "sent.npy" }
        outputs.received = { type = "i32", file = "received.npy" }
        steps = { timed = ["write sent", "launch f_transfer", "read received"], blocking = true }""")
    assert report("run", "files.toml")["verified_words"] == 4 * 24
    report("run", "files.toml", "--set", "outputs.received.file=sent.npy", status=1)
    assert "u32 cannot hold" in report("run", "files.toml", "--set", "inputs.sent.type=u32", status=2)["error"]
    np.save("sent.npy", words.reshape(3, 2, 4))
    assert "the shape (3, 2, 4), not (2, 3, 4)" in report("run", "files.toml", status=2)["error"]


def test_a_kernel_with_its_own_stamps_gets_a_time_for_each_phase(report):
    scenario = Path(__file__).parent / "phases" / "phases.toml"
    result = report("run", scenario, "--out", "run")
    assert (result["repeats"], result["span_cycles"], result["over_pes"]["slowest"]) == (100, None, {"x": 2, "y": 1})
    even, weighted = (phase["mean_cycles"] for phase in result["phases"])
    assert weighted == pytest.approx(3.5 * even, rel=0.05)
    assert report("decode", "run")["phases"] == result["phases"]
    # Without the variables' names, the truth is taken from the wrong reads.
    assert report("run", scenario, "--set", "timing.variables=[]", status=1)["findings"][0]["kind"] == "wrong-duration"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["runn"], "did you mean 'run'?"),
        (["run"], "usage: tickmesh run SCENARIO"),
        (["run", "memcpy_h2d", "--engin", "rtl"], "no option '--engin'; did you mean '--engine'?"),
        (["run", "memcpy_h2d", "--engine", "fast"], "'fast' is not one of native, rtl, lockstep"),
        (["run", "memcpy_h2d", "--device", "cs3"], "'cs3' is not a known device"),
        (["run", "missing.toml"], "'missing.toml' is neither a file nor a shipped scenario"),
        (["run", "memcpy_h2d", "--set", "device.width=0"], "device.width: must be a whole number from 1 to 750"),
        (["run", "memcpy_h2d", "--set", "device.width=100000"], "device.width: must be a whole number from 1 to 750"),
        (["run", "memcpy_h2d", "--set", "inputs.data.x=16"], "lies outside the 16x16 mesh"),
        (["run", "memcpy_h2d", "--set", "inputs.data.symbol=dta"], "exports no 'dta'; did you mean 'data'?"),
        (["run", "memcpy_h2d", "--set", "kernel.params.width=3"], "lays out 3x16 PEs"),
        (["run", "memcpy_h2d", "--set", "inputs.data.elements=1e7", "--set", "device.width=750"], "GB of memory"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, words, message):
    done = cli(*words, "--out", "run")
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert not list(Path().iterdir())


def test_a_folder_with_other_files_is_left_alone(report):
    report("run", "empty_launch", "--out", "run")
    report("run", "empty_launch", "--out", "run")
    Path("run/notes.txt").write_text("mine")
    before = files_in("run")
    assert "it holds 'notes.txt'" in report("run", "memcpy_h2d", "--out", "run", status=2)["error"]
    assert files_in("run") == before


def test_a_run_with_jitter_still_passes_once_it_is_saved(report):
    kinds = [finding["kind"] for finding in report("run", "add_u32", "--jitter", 3, "--out", "saved")["findings"]]
    assert [finding["kind"] for finding in report("decode", "saved")["findings"]] == kinds == ["wrong-span"]


def test_runs_with_other_steps_are_not_compared(report):
    report("run", "memcpy_h2d", "--out", "a")
    report("run", "memcpy_h2d", "--out", "b", "--set", "steps.blocking=true")
    assert "steps.blocking" in report("compare", "a", "b", status=2)["error"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("run add_u32 --out --json", "--out needs a value"),
        ("regress --junit mine.toml add_u32", "mine.toml is an input"),
        ("run add_u32 --out saved --report saved/run.html", "holds only the run"),
    ],
)
def test_a_slip_in_naming_an_output_costs_nothing(cli, words, message):
    Path("mine.toml").write_text("mine")
    done = cli(*words.split())
    assert (done.returncode, message in done.stderr) == (2, True)
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"mine.toml": "mine"}
