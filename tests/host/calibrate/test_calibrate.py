"""Plants figures in the simulator, measures it, and has calibrate find them again."""

import json
import shutil
from pathlib import Path

import pytest

CONFIGS = Path(__file__).parents[3] / "configs"
SMALL = {"device.height": 2, "benchmark.cold_iters": 0}


def sets(keys):
    return [word for key, value in keys.items() for word in ("--set", f"{key}={value}")]


def inline(keys):
    return "{ " + ", ".join(f"{key} = {json.dumps(value)}" for key, value in keys.items()) + " }"


@pytest.fixture
def measure(cli):
    def run(scenario, keys, planted, *options):
        done = cli(
            "run", scenario, "--json", *sets(keys), *sets({f"profile.{k}": v for k, v in planted.items()}), *options
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def calibrate(cli):
    def run(text, *options):
        Path("fit.toml").write_text('profile = "wse3"\n' + text)
        return cli("calibrate", "fit.toml", *options)

    return run


@pytest.fixture
def fit(calibrate):
    def run(text, *options):
        done = calibrate(text, "--json", *options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def found(report):
    return {key: figure["after"] for key, figure in report["figures"].items()}


def test_whole_and_real_figures_are_recovered_and_the_profile_reproduces_a_run_left_out(measure, fit):
    planted = {"fabric.ramp_up": 3, "host.call": 300, "host.per_row": 7.5}
    text = 'source = "a test"\n[figures]\nfabric.ramp_up = [1, 8]\nhost.call = [50, 900]\nhost.per_row = [1, 10]\n'
    runs = [("empty_launch", 2, 2), ("empty_launch", 1, 41), ("chain_reduce", 24, 1), ("chain_reduce", 9, 9)]
    for scenario, width, height in runs:
        keys = {**SMALL, "device.width": width, "device.height": height, "benchmark.words": 2}
        span = measure(scenario, {**keys, "device.profile": "wse3"}, planted)["span_cycles"]
        text += f'[[runs]]\nscenario = "{scenario}"\nset = {inline(keys)}\nmeasured.span_cycles = {span}\n'
    report = fit(text + "leave_out = true\n", "--out", "mine.toml")

    assert found(report) == {**planted, "host.per_row": pytest.approx(7.5, abs=0.02)}
    assert (report["fitted"]["points"], report["left_out"]["points"], report["combinations"]) == (3, 1, 3)
    profile = Path("mine.toml").read_text()
    assert 'name = "mine"' in profile
    assert 'call = { value = 300, basis = "fitted", source = "a test" }' in profile
    assert 'hop_x = { value = 1, basis = "documented"' in profile
    assert measure(scenario, {**keys, "device.profile": "mine.toml"}, {})["span_cycles"] == pytest.approx(span, abs=1)


TABLE = """
[figures]
fabric.ramp_down = [1, 8]
[[runs]]
scenario = "chain_reduce"
set = { device.height = 1, benchmark = { words = 1, cold_iters = 0 } }
table = "runs.csv"
columns = { device.width = "PEs" }
measured = { "pe(0, 0)" = "west cycles" }
"""


def test_rows_that_are_left_out_or_skipped_do_not_move_the_fit(measure, fit):
    def west(width):
        keys = {"device.profile": "wse3", "device.width": width, "device.height": 1, "benchmark.words": 1}
        return measure("chain_reduce", keys, {"fabric.ramp_down": 2})["over_pes"]["max"]

    Path("runs.csv").write_text(f"PEs;West Cycles\r\n20;{west(20)}\r\n30;{2 * west(30)}\r\n5;1e14\r\n")
    report = fit(TABLE + "leave_out.PEs = [30]\nskip_lines = [4]\n")
    assert found(report) == {"fabric.ramp_down": 2}
    assert [(p["run"], p["error"], p["left_out"]) for p in report["points"]] == [
        ("chain_reduce PEs=20", 0, False),
        ("chain_reduce PEs=30", -0.5, True),
    ]
    assert report["left_out"] == {"points": 1, "median": 0.5, "percentile_90": 0.5, "max": 0.5}


def test_a_run_folder_brings_its_scenario_its_settings_and_its_cycles(measure, fit, calibrate):
    keys = {**SMALL, "device.profile": "wse3", "device.width": 3, "benchmark.words": 300}
    measure("chain_reduce", keys, {"fabric.link_duty": 3}, "--out", "measured")
    text = '[figures]\nfabric.link_duty = [1, 9]\n[[runs]]\nfolder = "measured"\n'
    report = fit(text)
    assert found(report) == {"fabric.link_duty": 3}
    assert [(p["quantity"], p["error"]) for p in report["points"]] == [("mean_cycles", 0), ("span_cycles", 0)]
    assert "it ran on a wse3" in calibrate(text, "--profile", "wse2").stderr


def test_a_users_command_is_fitted_by_what_it_prints(cli, fit):
    shutil.copytree(CONFIGS / "kernels", "own")
    shutil.copytree(Path(__file__).parents[1] / "check" / "stopwatch", "own", dirs_exist_ok=True)
    script = "cslc layout.csl --arch=wse3 --params=wave:0 --import-path . --memcpy -o out && cs_python run.py"
    Path("own/timed.toml").write_text(f'[command]\nrun = "{script}"\nfigures.mean = "mean cycles:"\n')
    printed = cli("exec", "--set", "profile.cost.branch=4", "--", "sh", "-c", script, cwd="own").stdout
    run = f'[[runs]]\nscenario = "own/timed.toml"\nmeasured.mean = {printed.split()[2]}\n'
    report = fit("figures.cost.branch = [1, 9]\n" + run)
    assert (found(report), report["fitted"]["max"]) == ({"cost.branch": 4}, 0)


@pytest.mark.parametrize("name", ["wse3_kernels", "wse3_calls"])
def test_the_shipped_profile_is_within_five_percent_of_a_cs3(cli, name):
    report = json.loads(cli("calibrate", CONFIGS / "calibration" / f"{name}.toml", "--no-fit", "--json").stdout)
    assert report["figures"] == {}
    assert max(abs(point["error"]) for point in report["points"]) < 0.05


def test_figures_that_the_runs_cannot_settle_are_named(calibrate):
    figures = "[figures]\ncost.divide = [1, 99]\nfabric.ramp_up = [1, 8]\nfabric.ramp_down = [1, 8]\n"
    run = '[[runs]]\nscenario = "chain_reduce"\nset.benchmark.words = 1\nmeasured.span_cycles = 9000\n'
    lines = calibrate(figures + run, "--out", "mine.toml").stdout.splitlines()
    assert lines[1].startswith("cost.divide")
    assert lines[1].endswith("moves no fitted point")
    assert lines[2].endswith("8  at its bound")
    assert lines[4].startswith("The runs settle only 1 of these")
    assert '\ndivide = { value = 40, basis = "assumed" }' in Path("mine.toml").read_text()


RUN = '[[runs]]\nscenario = "empty_launch"\nmeasured.span_cycles = 448\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "runs: there are none"),
        ("figures.cost.lod = [1, 8]\n" + RUN, "fit.toml:2: figures.cost.lod: a profile has no figure"),
        ("figures.cost.load = [8, 1]\n" + RUN, "must be [LEAST, MOST]"),
        ("figures.cost.load = [1, 2.5]\n" + RUN, "must be a whole number"),
        ("figures.fabric.hop_x = [1, 9]\n" + RUN, "from 1 to 8"),
        ("figures.cost.load = [1, 8]\n" + RUN + "leave_out = true", "every run is left out"),
        ("figures.cost.load = [1, 8]\n" + RUN + "set.profile.cost.load = 2", "a figure that is being fitted"),
        (RUN + "leav_out = true", "did you mean 'runs.0.leave_out'"),
        (RUN + "set.device.widht = 2", "fit.toml:5: unknown key 'device.widht'"),
        (RUN + "measured.mean_cycle = 1", "did you mean 'mean_cycles'"),
        (RUN + 'measured."pe(width, 0)" = 1', "from 0 to 3, not 4"),
        (RUN + "measured.mean_cycles = 0", "must be a number above zero"),
        (RUN + 'set.clock.sync = "none"', "no sync wave has no span"),
        ('[[runs]]\nscenario = "empty_launch"', "needs a table 'measured'"),
        ('[[runs]]\nfolder = "nowhere"', "fit.toml:3: runs.0.folder"),
        (TABLE + "leave_out.PEs = [12]", "no row of runs.csv has '12'"),
        (TABLE + "skip_lines = [1]", "line 1 of runs.csv is not a row"),
        (TABLE, "runs.csv:3: column West Cycles: a measured value must be a number"),
    ],
)
def test_bad_input_is_named_and_the_old_profile_is_kept(calibrate, text, message):
    Path("runs.csv").write_text("PEs,West Cycles\n2,500\n3,n/a\n")
    old = (CONFIGS / "devices" / "wse2.toml").read_text()
    Path("mine.toml").write_text(old)
    done = calibrate(text, "--out", "mine.toml")
    assert (done.returncode, Path("mine.toml").read_text()) == (2, old)
    assert message in done.stderr


def test_only_a_profile_is_replaced(calibrate):
    done = calibrate(RUN, "--out", "fit.toml")
    assert (done.returncode, "replaces only a profile" in done.stderr) == (2, True)
    assert RUN in Path("fit.toml").read_text()


def test_a_run_with_wrong_data_fails_the_fit(calibrate):
    done = calibrate('[[runs]]\nscenario = "add_u32"\nset.outputs.c.expect = "0"\nmeasured.mean_cycles = 9')
    assert done.returncode == 1
    assert "fit.toml:" in done.stderr
    assert "runs.0" in done.stderr
