"""A check runs its script fourteen times or more, so each script here holds several faults, one to a figure."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

HERE = Path(__file__).parent
KERNELS = HERE.parents[2] / "configs" / "kernels"

PRELUDE = """
import numpy as np
from decoders import *
from run import measure
"""


@pytest.fixture(scope="module")
def compiled(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("compiled")
    for wave, name in enumerate(["out", "synced"]):
        flags = [f"--params=wave:{wave}", "--memcpy", "--import-path", KERNELS, "-o", folder / name]
        subprocess.run([program, "cslc", "layout.csl", *flags], cwd=HERE / "stopwatch", check=True)
    for file in HERE / "decoders.py", HERE / "stopwatch" / "run.py":
        shutil.copy(file, folder)
    return folder


@pytest.fixture
def check(cli, compiled):
    shutil.copytree(compiled, ".", dirs_exist_ok=True)

    def run(script, *options, file="script.py"):
        Path("script.py").write_text(PRELUDE + textwrap.dedent(script))
        done = cli("check", "script", "--json", *options, "--", "cs_python", file)
        report = json.loads(done.stdout)
        assert done.returncode == {"passed": 0, "failed": 1}.get(report.get("verdict"), 2)
        return report

    return run


def spoiled(report):
    return {finding["kind"]: [name.strip("'") for name in finding["figures"]] for finding in report["findings"]}


def test_a_right_script_passes_among_noise_and_raw_stamps_and_leaves_the_folder_alone(check):
    Path("results.csv").write_text("mine")
    report = check(
        """
        import time as clock
        time, ref = measure("synced", 2, 10)
        start, end, _ = stamps(time, ref)
        mean, span = packed(time, ref, 0, 10)
        print(f"mean cycles: {mean} (host time {clock.time()} s)\\nspan: {span / 850} us, {96 / span} bytes a cycle")
        print(f"mean time: {mean / 850:.3f} us")
        print("first start:", start[0, 0], "\\ninputs", np.random.rand(40).round(1), "\\n", time.view(np.uint32))
        np.save("perf_cycles.npy", signed(end - start).astype(np.uint64))
        np.save("dump.npy", time)
        np.savetxt("results.csv", np.c_[end.ravel(), signed(end - start).ravel()], "%d", ",", header="end,cycles")
        """,
        "--expect",
        "mean cycles=mean(16,pe.csl:20)/10",
    )
    assert (report["verdict"], report["findings"], report["warnings"]) == ("passed", [], [])
    figures = {figure["name"]: figure for figure in report["figures"]}
    assert "the corner and the sign are right" in figures["'span'"]["meaning"]
    assert figures["'span'"]["value"] == pytest.approx(figures["'span'"]["truth"])
    assert figures["perf_cycles.npy"]["value"] == figures["perf_cycles.npy"]["truth"]
    assert [stamp["wave"] for stamp in report["devices"][0]["stamps"]] == ["north-west", None, None]
    assert Path("results.csv").read_text() == "mine"
    assert not Path("perf_cycles.npy").exists()


def test_each_set_of_offsets_names_its_fault(check):
    report = check(
        """
        time, ref = measure("synced", 2, 10)
        for name, decoder in dict(a=f1, b=f2, c=f3, d=f4, e=f7, f=f8, g=f9).items():
            print(name, "cycles:", decoder(time, ref, 10)[1])
        print("h cycles:", f10(time))
        print("i cycles:", f15(time, 10)[1])
        print("j cycles:", packed(time, ref, 0, 10)[0])
        np.save("perf_cycles.npy", f11(time))
        np.save("times.npy", signed(np.subtract(*f11(time)[::-1])).reshape(3, 2))
        """,
        "--expect",
        "j cycles=max/10",
    )
    letters = {"F1": "a", "F2": "b", "F3": "c", "F4": "d", "F6/F7": "e", "F8": "f", "F9": "g", "F10": "h", "F15": "i"}
    assert spoiled(report) == {
        **{fault: [f"{letter} cycles"] for fault, letter in letters.items()},
        "unexpected": ["j cycles"],
        "F11": ["perf_cycles.npy"],
        "F12": ["times.npy"],
    }


def test_faults_in_how_the_kernel_is_called_and_synchronised(check):
    report = check(
        """
        print("a cycles:", f9(*measure("synced", 10, 0), 10)[0])
        print("b cycles:", packed(*measure("synced", 0, 65546 % 2**16), 0, 65546)[0])
        print("c cycles:", packed(*measure("out", 2, 7, sync=False), 0, 7)[1])
        """
    )
    assert spoiled(report) == {"F13": ["a cycles"], "F5": ["c cycles"], "F14": ["b cycles"]}
    assert "pe.csl:16" in report["findings"][0]["message"]
    assert report["findings"][1]["expected"] == report["devices"][2]["pairs"][1]["span_cycles"] / 7


def test_stamps_that_move_by_themselves_are_inconclusive(check):
    report = check("import os; print('cycles', packed(*measure('synced', 2, 1 + os.getpid() % 999), 0, 1))")
    assert (report["verdict"], report["findings"]) == ("inconclusive", [])
    assert "stamps moved" in report["doubt"]


def test_files_beside_the_scripts_folder_are_read_but_not_changed(cli):
    for name in "scripts", "results":
        Path(name).mkdir()
    Path("results/all.csv").write_text("mine\n")
    done = cli(
        "check", "script", "--", "sh", "-c", "echo more >> ../results/all.csv; cat ../results/*; false", cwd="scripts"
    )
    assert done.stdout.split()[-3:] == ["mine", "more", "FAILED"]
    assert Path("results/all.csv").read_text() == "mine\n"


def test_a_terminal_sees_what_a_long_command_is_doing(program):
    ours, theirs = os.openpty()
    words = [program, "check", "script", "--", "sleep", "1.5"]
    done = subprocess.run(words, stdout=subprocess.PIPE, stderr=theirs, env={**os.environ, "TERM": "xterm"})
    assert b"check script: two runs without offsets (1 s)" in os.read(ours, 1 << 16)
    assert b"\x1b" not in done.stdout


def test_a_script_that_starts_no_device_is_inconclusive(check):
    assert "no device" in check("print('cycles: 5')")["doubt"]


@pytest.mark.parametrize(("ending", "kind"), [("1 / [].pop()", "crash"), ("while True: pass", "hang")])
def test_a_broken_script_is_reported_as_that_with_its_output(check, ending, kind):
    (finding,) = check(f"print('so far so good')\n{ending}", "--timeout", 3 if kind == "hang" else 60)["findings"]
    assert finding["kind"] == kind
    assert "so far so good" in finding["output"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--expect", "cycles"], "should be like"),
        (["--expect", "cycles=mode"], "not one of the statistics"),
        (["--reference", "99"], "those taken are pe.csl:"),
        (["--layout", "packed"], "no option"),
    ],
)
def test_bad_options_are_refused(check, options, message):
    assert message in check("measure('synced', 0, 1)", *options)["error"]


@pytest.mark.parametrize("span", ["span + 31.7", "signed(end - start).min() / 10"])
def test_one_true_figure_does_not_excuse_a_wrong_one(check, span):
    report = check(
        f"""
        time, ref = measure("synced", 2, 10)
        start, end, _ = stamps(time, ref)
        mean, span = packed(time, ref, 0, 10)
        print("mean cycles:", mean, "\\nspan cycles:", {span})
        np.save("steps.npy", [])
        """
    )
    assert report["verdict"] != "passed"
    assert "'span cycles' is no true figure" in json.dumps(report)
