import json
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

DECODERS = Path(__file__).with_name("decoders.py")

# For one PE at a time, in the `split` layout. awk's numbers are doubles, which hold 48 bits.
AWK = """
NR == 1 { repeats = $3 }
NR > 1 { for (i = 1; i < NF; i += 3) sum[i] += (NR == 2 ? -1 : 1) * ($i + $(i + 1) * 2^16 + $(i + 2) * 2^32) }
END { for (i in sum) { total += WRAP; n++ } if (!repeats) exit 1; printf "mean cycles: %.4f\\n", total / n / repeats }
"""


@pytest.fixture
def check(cli):
    def run(name, *options):
        done = cli("check", "decoder", f"{DECODERS}:{name}", "--json", *options)
        report = json.loads(done.stdout)
        assert done.returncode == (2 if "error" in report else 0 if report["passed"] else 1)
        return report

    return run


def kinds(report):
    return [finding["kind"] for finding in report["findings"]]


@pytest.mark.parametrize(
    ("name", "options", "figures"),
    [
        ("packed", [], 2),
        ("south_east", ["--sync", "south-east"], 2),
        ("single", ["--layout", "single"], 2),
        ("split", ["--layout", "split"], 1),
        ("spada", ["--layout", "spada"], 1),
        ("flat_words", ["--layout", "words"], 2),
        ("padded", ["--layout", "padded"], 1),
        ("markers", ["--layout", "markers:3"], 3),
        ("record", ["--layout", "record:2:7"], 2),
        ("one_pe", [], 1),
        ("whole_cycles", [], 2),
    ],
)
def test_a_right_decoder_passes(check, name, options, figures):
    report = check(name, *options)
    assert report["findings"] == []
    assert len(report["figures"]) == figures
    assert not Path("check-failures").exists()


@pytest.mark.parametrize(
    ("name", "options", "faults"),
    [
        ("f1", [], ["F1"]),
        ("f2_in_reference", [], ["F2"]),
        ("f3", [], ["F3"]),
        ("f4", [], ["F4"]),
        ("f4_to_integer", [], ["F4"]),
        ("split", ["--layout", "padded"], ["F4"]),
        ("packed", ["--sync", "none"], ["F5"]),
        ("f6", [], ["F6"]),
        ("south_east", [], ["F6/F7"]),
        ("no_hops", [], ["hop-cost"]),
        ("f8", [], ["F8"]),
        ("f10", [], ["F10"]),
        ("f11", [], ["F11"]),
        ("f12", [], ["F12"]),
        ("f12_transposed", [], ["F12"]),
        ("f14", [], ["F14"]),
        ("f15", [], ["F15"]),
        ("three_faults", [], ["F6/F7", "F2", "F9"]),
        ("one_too_many", [], ["unknown"]),
        ("slowest_for_span", [], ["unknown"]),
        ("mean_twice", [], ["unknown"]),
    ],
)
def test_faults_are_named_likeliest_first(check, name, options, faults):
    assert kinds(check(name, *options)) == faults


def test_the_smallest_failing_input_is_saved_with_its_truth(check, cli):
    (finding,) = check("f2", "--junit", "report.xml", "--out", "kept here")["findings"]
    assert finding["kind"] == "F2"
    assert finding["actual"] - finding["expected"] == pytest.approx(0x40 / 10)
    assert np.load("kept here/F2/time_memcpy.npy").shape == (1, 1, 3)
    assert json.loads(cli("decode", finding["saved"], "--json").stdout)["mean_cycles"] == finding["expected"]

    cases = ElementTree.parse("report.xml").iter("testcase")
    assert [case.get("name")[:3] for case in cases if case.find("failure") is not None] == ["F2:"]


@pytest.mark.parametrize(
    ("name", "kind", "output"),
    [
        ("raises", "crash", "no such column"),
        ("dies", "crash", "about to go"),
        ("hangs", "hang", "working on it"),
        ("rubbish", "rubbish", "all is well"),
        ("nothing", "rubbish", "it returned None"),
    ],
)
def test_broken_code_is_reported_as_that_with_its_output(check, name, kind, output):
    (finding,) = check(name, "--timeout", 3 if kind == "hang" else 60)["findings"]
    assert finding["kind"] == kind
    assert output in finding["output"]


def test_parameters_that_cannot_be_told_apart_are_asked_for(check):
    assert "--args" in check("unclear")["error"]
    assert check("unclear", "--args", "time_memcpy,time_ref,width,height,side,repeats")["passed"]


def test_a_missing_function_or_interpreter_is_bad_input(check):
    assert "no function 'absent'" in check("absent")["error"]
    assert "cannot run" in check("packed", "--python", f"{sys.executable}-absent")["error"]


@pytest.mark.parametrize(("difference", "faults"), [("(sum[i] + 2^48) % 2^48", []), ("sum[i]", ["F9"])])
def test_any_program_can_be_checked(cli, difference, faults):
    done = cli("check", "decoder", "--layout", "split", "--json", "--", "awk", AWK.replace("WRAP", difference))
    assert kinds(json.loads(done.stdout)) == faults


def test_a_figure_is_held_to_its_name(check):
    assert not check("least_as_mean", "--form", "mesh")["passed"]


def test_returns_may_not_name_more_than_there_is(check):
    assert "names 3 results" in check("packed", "--returns", "mean,span,max")["error"]
