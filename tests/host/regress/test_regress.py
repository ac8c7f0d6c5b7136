import json
import os
import pty
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from suites import command_suite, edit, kernel_suite

KERNEL = "suite/add_u32/pe.csl"
SUM = "c[i] = a[i] + b[i];"
REPORTS = ["--junit", "report.xml", "--markdown", "report.md"]


@pytest.fixture
def regress(cli):
    def run(*words, status=0):
        done = cli("regress", "suite", *words)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


def reports(done):
    return done.stdout, Path("report.xml").read_bytes(), Path("report.md").read_bytes()


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_case_fails_until_it_has_an_expected_result(regress):
    kernel_suite()
    assert "no expected result in add.expected.json" in regress(status=1).stdout
    assert "added add/32" in regress("--update").stdout
    assert "2 cases: 2 passed" in regress().stdout
    assert "no expected result changed" in regress("--update").stdout


def test_a_run_with_no_cases_fails(regress):
    Path("suite").mkdir()
    assert "no cases" in regress(status=1).stderr
    kernel_suite()
    assert "no name matches" in regress("--filter", "nothing", "--update", status=1).stderr


def test_a_changed_profile_figure_is_named(regress):
    kernel_suite()
    regress("--update")
    edit("suite/profile.toml", "hop_x = { value = 1,", "hop_x = { value = 3,")
    assert "profile wse2 fabric.hop_x went from 1 to 3" in regress(status=1).stdout


def test_a_slower_kernel_is_located_and_its_command_repeats_it(regress, cli):
    kernel_suite()
    regress("--update")
    edit(KERNEL, "const sys", 'const where = @import_module("<layout>");\nconst sys')
    edit(KERNEL, SUM, SUM + "if (where.get_x_coord() == 2) { for (@range(u16, 50)) |_| { c[i] = a[i] + b[i]; } }")
    (first, _) = json.loads(regress("--json", status=1).stdout)["cases"]
    problems = "\n".join(first["problems"])
    assert "mean_cycles rose from" in problems
    assert "pe_cycles: slower on 16 of 16 PEs: (0,0)-(3,3); most on (2," in problems
    assert first["causes"] == ["add_u32/pe.csl was edited"]
    assert json.loads(cli(*shlex.split(first["repeat"])[1:], "--json").stdout)["cases"] == [first]
    assert "mean_cycles rose from" in regress("--update").stdout


@pytest.mark.parametrize("has_reference", [True, False])
def test_wrong_data_is_located(regress, has_reference):
    kernel_suite()
    if not has_reference:
        edit("suite/add.toml", "expect =", "# expect =")
    regress("--update")
    edit(KERNEL, "const sys", 'const where = @import_module("<layout>");\nconst sys')
    edit(KERNEL, SUM, SUM + "if (where.get_y_coord() == 1) { c[i] += 1; }")
    (line, _) = (line for line in regress(status=1).stdout.splitlines() if "wrong-data" in line)
    assert "'c'" in line
    assert line.endswith("PEs: (0,1)-(3,1)")


def test_update_never_records_a_fault(regress):
    kernel_suite()
    regress("--update")
    before = Path("suite/add.expected.json").read_bytes()
    edit(KERNEL, SUM, "c[i] = a[i];")
    regress("--update", status=1)
    assert Path("suite/add.expected.json").read_bytes() == before


def test_update_drops_a_case_only_when_it_has_seen_them_all(regress):
    command_suite("true", [1, 2, 3])
    regress("--update")
    command_suite("true", [1, 2])
    assert "removed" not in regress("--update", "--filter", "n:1").stdout
    assert "removed job/n:3" in regress("--update").stdout


def test_tolerances_and_budgets(regress):
    command_suite("echo took $((100 + ${extra:-0})) cycles", [1], "figures = { time = 'took' }")
    regress("--update")
    slower = ["--set", "variables.extra=3"]
    assert "time rose from 100 to 103 (+3, +3%)" in regress(*slower, status=1).stdout
    regress(*slower, "--tolerance", "3%")
    regress(*slower, "--tolerance", "2.9%", status=1)
    regress(*slower, "--set", "regress.tolerances.time=3")
    regress("--set", "regress.budgets.time=100 * n")
    assert "1 over its budget of 99" in regress("--set", "regress.budgets.time=99 * n", status=1).stdout
    assert "'tiem' has a budget" in regress("--set", "regress.budgets.tiem=200", status=1).stdout


def test_figures_are_read_as_people_print_them(regress):
    printed = {
        "1,234,567.5": 1234567.5,
        "12_345": 12345,
        "-.5": -0.5,
        "3,45": 3,
        "7,8901": 7,
        "... 2e3": 2000,
        "..4": 4,
    }
    labels = ", ".join(f"f{i} = 'f{i}='" for i in range(len(printed)))
    command_suite("\n".join(f"echo f{i}={text}" for i, text in enumerate(printed)), [1], f"figures = {{ {labels} }}")
    (case,) = json.loads(regress("--update", "--json").stdout)["cases"]
    assert [case["figures"][f"f{i}"] for i in range(len(printed))] == list(printed.values())


def test_a_search_passes_over_other_tools_files_and_loops_of_links(regress):
    command_suite("true")
    Path("suite/pyproject.toml").write_text("[tool.other]\nsince = 2024-05-27\nmatrix = [[1, 2], [3]]\n")
    Path("suite/again").symlink_to(".")
    Path("suite/up").symlink_to("..")
    assert "2 cases: 2 passed" in regress("--update").stdout


def test_a_host_script_is_held_to_its_cycles_files_and_figures(regress):
    shutil.copytree(Path(__file__).parents[2] / "install/outside/kernel", "suite")
    regress("--update")
    regress()
    assert not Path("suite/out").exists()
    edit("suite/pe.csl", "data[i] += data[i];", "data[i] += data[i] + 1;")
    text = regress(status=1).stdout
    for part in ("'doubled.bin' differs", "sum rose from 56 to 64", "slower on 2 of 2 PEs", "pe.csl was edited"):
        assert part in text


def test_reports_are_the_same_for_any_jobs_and_shards(regress):
    kernel_suite(sweep='"benchmark.size" = [16, 32, 64]\n"clock.seed" = [1, 2]')
    command_suite("pwd; test $n = 1")
    regress("--update", "--jobs", "1", status=1)
    expected = Path("suite/add.expected.json").read_bytes()
    Path("suite/add.expected.json").unlink()
    for shard in (3, 1, 2):
        regress("--update", "--shard", f"{shard}/3", "--filter", "add")
    assert Path("suite/add.expected.json").read_bytes() == expected

    edit(KERNEL, SUM, SUM + SUM)
    alone = reports(regress("--jobs", "1", *REPORTS, status=1))
    assert reports(regress("--jobs", "5", *REPORTS, status=1)) == alone
    for shard in (1, 2, 3):
        regress("--shard", f"{shard}/3", "--out", f"part{shard}", status=1)
    assert reports(regress("--merge=part1", "--merge=part2", "--merge=part3", *REPORTS, status=1)) == alone


def test_a_merge_fails_for_a_missing_or_stale_shard(regress):
    command_suite("true")
    regress("--update")
    regress("--shard", "1/2", "--out", "parts")
    assert "no shard gave a result" in regress("--merge", "parts", status=1).stdout
    regress("--shard", "2/2", "--out", "parts")
    regress("--merge", "parts")
    command_suite("true; true")
    assert "from other files" in regress("--merge", "parts", status=1).stdout


def test_a_hang_costs_one_case_and_leaves_no_process(regress, tmp_path):
    command_suite(f"test $n = 1 || {{ sleep 100 & echo $! > '{tmp_path}/pid'; wait; }}")
    text = regress("--update", "--timeout", "3", status=1).stdout
    assert "time limit of 3 s" in text
    assert "1 passed, 1 failed" in text
    assert not Path("/proc", Path("pid").read_text().strip()).exists()


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_resume_goes_on_after_a_stop(regress, program, tmp_path, stop):
    hang = f"{{ echo $$ > '{tmp_path}/pid'; exec sleep 100; }}"
    command_suite(f"echo $n >> '{tmp_path}/ran'; test $n != 2 || test -e '{tmp_path}/pid' || {hang}", [1, 2, 3])
    with subprocess.Popen([program, "regress", "suite", "--update", "-j1"], stderr=subprocess.DEVNULL) as running:
        wait_for(lambda: Path("pid").exists() and Path("pid").read_text())
        running.send_signal(stop)
    assert running.returncode == -stop
    wait_for(lambda: not Path("/proc", Path("pid").read_text().strip()).exists())
    assert "3 passed" in regress("--update", "--resume", "-j1").stdout
    assert Path("ran").read_text().split() == ["1", "2", "2", "3"]


@pytest.mark.parametrize("file", [KERNEL, "suite/timer/layout.csl", "suite/profile.toml", "suite/add.toml"])
def test_resume_runs_again_what_an_edit_may_change(regress, file):
    kernel_suite()
    regress("--update")
    assert "2 of 2 cases are finished" in regress("--resume", "--timeout", "99").stderr
    Path(file).write_text(Path(file).read_text() + "\n")
    assert "0 of 2 cases are finished" in regress("--resume").stderr


def test_jitter_leaves_a_sound_kernel_alone(regress):
    kernel_suite('"simulator.jitter" = [1, 2, 3]')
    assert "8 passed" in regress("--update").stdout
    assert list(json.loads(Path("suite/add.expected.json").read_text())["cases"]) == ["add/32", "add/64"]


def test_jitter_flags_data_that_depends_on_timing(regress):
    stamps = '[timing]\nvariables = ["timer.stamps", "timer.stamps+6"]'
    kernel_suite(stamps, sweep='"benchmark.size" = [512]\n"simulator.jitter" = [1, 2, 3]')
    edit("suite/add.toml", "expect =", "# expect =")
    edit(KERNEL, "const sys", 'const time = @import_module("<time>");\nvar now = @zeros([3]u16);\nconst sys')
    edit(KERNEL, SUM, "time.get_timestamp(&now); c[i] = @as(u32, now[0]);")
    text = regress("--update", status=1).stdout
    assert "race: it is sound without jitter, but not with seed 1" in text
    assert "1 passed, 3 failed" in text


def test_users_text_stays_text(regress, cli):
    name = "<b>'$(touch made)`|&"
    command_suite(r"printf '\033\377]]></x>'; false", [1])
    Path("suite/job.toml").rename(f"suite/{name}.toml")
    (case,) = json.loads(regress("--json", *REPORTS, status=1).stdout)["cases"]
    assert shlex.split(case["repeat"])[2] == f"suite/{name}.toml"
    entry = ElementTree.parse("report.xml").find(".//testcase")
    assert entry.get("name") == f"{name}/n:1"
    assert entry.findtext("system-out").endswith("]]></x>")
    assert all("<b>" not in line or line.startswith("    ") for line in Path("report.md").read_text().splitlines())


def test_files_as_windows_saves_them_pass(regress):
    kernel_suite()
    regress("--update")
    for file in Path("suite").rglob("*.*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    regress()
    assert "no expected result changed" in regress("--update").stdout


def test_a_terminal_gets_a_bar_and_a_pipe_gets_lines(regress, program):
    command_suite("true")
    assert "[2/2] ok     job/n:2" in regress("--update", "-j1").stderr
    ours, theirs = pty.openpty()
    subprocess.run([program, "regress", "suite", "-j1"], stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"\r\x1b[K[###############               ] 1/2" in os.read(ours, 1 << 16)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shard", "0/2"], "I from 1 to N"),
        (["--filter", "("], "not a regular expression"),
        (["--jobs", "0"], "--jobs"),
        (["--case", "job"], "no case 'job'"),
        (["--tolerance", "lots"], "regress.tolerance"),
        (["--set", "regress.timeuot=1"], "regress.timeout"),
        (["--set", "regress.budget.time=1"], "regress.budgets.time"),
        (["--set", "command.ouputs=x"], "command.outputs"),
        (["--junit", "suite"], "not a plain file"),
        (["nowhere"], "nowhere"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(regress, words, message):
    command_suite("true")
    assert message in regress(*words, status=2).stderr
    assert not Path(".tickmesh").exists()


@pytest.mark.parametrize(
    "printed", ["error = 0; echo error = nan", "error = -inf on PE 0", "'error = np.float32(nan)'"]
)
def test_a_figure_that_is_not_finite_fails(regress, printed):
    command_suite(f"echo {printed}", [1], 'figures = { error = "error =" }')
    assert "printed no number after" in regress("--update", status=1).stdout


@pytest.mark.parametrize("printed", ["error = np.uint64(1000)", "error (inf-norm): 1000"])
def test_a_figure_is_found_past_words_like_numbers(regress, printed):
    command_suite(f"echo '{printed}' ", [1], 'figures = { error = "error" }')
    regress("--update")
    (case,) = json.loads(Path("suite/job.expected.json").read_text())["cases"].values()
    assert case["figures"]["error"] == 1000


def test_an_old_output_does_not_stand_in_for_a_new_one(regress):
    command_suite("true", [1], 'files = ["*"]\noutputs = ["result.bin"]')
    Path("suite/result.bin").write_text("old")
    assert "wrote no file 'result.bin'" in regress("--update", status=1).stdout


def test_a_command_gets_its_folders_and_its_own_paths(regress):
    command_suite("cs_python -c 'import mine, tickmesh'", [1], 'files = ["lib/"]\n[variables]\nPYTHONPATH = "lib"')
    Path("suite/lib").mkdir()
    Path("suite/lib/mine.py").touch()
    regress("--update")


def test_a_misspelt_tolerance_fails(regress):
    kernel_suite("[regress]\ntolerances = { mean_cycels = 0 }")
    assert "did you mean 'mean_cycles'" in regress("--update", status=1).stdout


def test_jobs_share_the_processors(regress):
    command_suite("test $TICKMESH_PROCESSORS -le 1", range(len(os.sched_getaffinity(0))))
    regress("--update")


def test_an_expected_file_with_no_scenario_is_named(regress):
    command_suite("true")
    regress("--update")
    shutil.copy("suite/job.expected.json", "suite/gone.expected.json")
    assert "gone.expected.json has no scenario" in regress().stderr
