"""`decode` on files as NumPy and spreadsheets write them."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

CYCLES = np.array([[1000, 1010, 1020, 1030], [1040, 1050, 1060, 1070], [1080, 1090, 1100, 1110]], np.uint64)
Y, X = np.indices(CYCLES.shape, np.uint64)
REFERENCE = 7 * 2**32 + 12345678 * (X + 4 * Y + 1) + X + Y
START = REFERENCE - X - Y + 900
END = START + CYCLES
MESH = ["--width", 4, "--height", 3]


def halves(*stamps):
    return np.stack([stamp >> shift & 0xFFFF for stamp in stamps for shift in (0, 16, 32)], -1).astype(np.uint16)


TIMES = halves(START, END).view(np.uint32)
REFS = np.pad(halves(REFERENCE), [(0, 0), (0, 0), (0, 1)]).view(np.uint32)
FLOATS = TIMES.view(np.float32)


def for_each_pe(header, *columns):
    rows = np.column_stack([column.reshape(12, -1) for column in (X, Y, *columns)])
    np.savetxt("t.csv", rows[::-1], "%d", ",", header=f"x,y,{header}", comments="")


FORMS = {
    "npz in order": (lambda: np.savez("t", TIMES, REFS), ["t.npz"]),
    "npz by name": (lambda: np.savez_compressed("t", note="a", time_ref_hwl=REFS, time_memcpy_hwl=FLOATS), ["t.npz"]),
    "npz member": (lambda: np.savez("t", a=REFS, b=TIMES), ["t.npz:b"]),
    "16-bit view": (lambda: np.save("t", halves(START, END)), ["t.npy"]),
    "signed 64": (lambda: np.save("t", TIMES.view(np.int32).astype(">i8")), ["t.npy"]),
    "values in float64": (lambda: np.save("t", TIMES.astype(np.float64)), ["t.npy"]),
    "widened floats": (lambda: np.save("t", FLOATS.astype(np.float64)), ["t.npy"]),
    "raw": (lambda: TIMES.astype(">u4").tofile("t.dat"), ["t.dat", "--dtype", ">u4", *MESH]),
    "savetxt floats": (lambda: np.savetxt("t.txt", FLOATS.reshape(12, 3)), ["t.txt", *MESH]),
    "hex words": (lambda: np.savetxt("t.csv", TIMES.reshape(3, 12), "0x%08x", ";"), ["t.csv", *MESH]),
    "words by PE": (lambda: for_each_pe("w0,w1,w2,r0,r1", TIMES, REFS), ["t.csv"]),
    "stamps by PE": (lambda: for_each_pe("end_cycle,start_cycle", END, START), ["t.csv"]),
    "stacked stamps": (lambda: np.save("t", np.stack([START, END])), ["t.npy", "--as", "stamps"]),
    "stamps by name": (lambda: np.savez("t", time_end=END, time_start=START), ["t.npz", "--as", "stamps"]),
    "cycles by PE": (lambda: for_each_pe("cycles", CYCLES), ["t.csv"]),
    "cycles": (lambda: np.save("perf_cycles", np.asfortranarray(CYCLES)), ["perf_cycles.npy"]),
    "flat cycles": (lambda: np.save("t", CYCLES.ravel().astype(np.float32)), ["t.npy", *MESH]),
    "grid": (lambda: np.savetxt("t.csv", CYCLES, delimiter=","), ["t.csv", "--as", "cycles"]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_mesh(report, form):
    save, words = FORMS[form]
    save()
    result = report("decode", *words)
    assert [result[key] for key in ("width", "height", "mean_cycles", "span_cycles")] == [4, 3, 1055, None]
    assert result["findings"] == []
    if "stamps" not in words:
        np.save("expected_cycles", CYCLES)
        assert report("compare", "expected_cycles.npy", *words)["compared"] == 12


@pytest.mark.parametrize("mark", [",", ".", "'", "\u00a0", "\u202f"])
def test_groups_that_can_only_be_thousands_are_read(report, mark):
    Path("t.csv").write_text("n;cycles\n1;1_234_567\n2;1_234_569\n".replace("_", mark))
    assert report("decode", "t.csv")["mean_cycles"] == 1234568


def test_a_stated_wave_gives_the_span(report):
    np.savez("t", time_memcpy=TIMES, time_ref=REFS)
    assert report("decode", "t.npz", "--sync", "north-west")["span_cycles"] == 1110
    for_each_pe("start,end,ref", START, END, REFERENCE)
    assert report("decode", "t.csv", "--sync", "north-west")["span_cycles"] == 1110


REFUSALS = {
    "two layouts": (lambda: np.save("t", halves(START, END).astype(np.uint32)), ["t.npy"], "--layout markers:3"),
    "two shapes": (lambda: np.savez("t", halves(START), halves(END)), ["t.npz"], "--layout spada  "),
    "one stamp": (lambda: np.save("t", halves(START).astype(np.uint32)), ["t.npy"], "is an array missing"),
    "rows or mesh": (lambda: np.save("t", TIMES.reshape(12, 3)), ["t.npy"], "--as cycles"),
    "no header": (lambda: np.savetxt("t.csv", CYCLES), ["t.csv"], "--columns"),
    "pandas' header": (
        lambda: np.savetxt("t.csv", CYCLES, "%d", ",", header="0,1,2,3", comments=""),
        ["t.csv", "--as", "cycles"],
        "numbers the columns",
    ),
    "totals": (lambda: Path("t.csv").write_text("kernel,cycles\nadd,250\nGrand Total,250"), ["t.csv"], "line 3 sums"),
    "stamps or not": (lambda: Path("t.csv").write_text("start_cycle,end time (cycles)\n1,2"), ["t.csv"], "--as stamps"),
    "no shape": (lambda: TIMES.tofile("t.bin"), ["t.bin"], "--dtype, --width and --height"),
    "short raw": (lambda: TIMES.ravel()[1:].tofile("t.bin"), ["t.bin", "--dtype", "u4", *MESH], "140 bytes"),
    "converted": (lambda: np.save("t", TIMES.astype(np.float32)), ["t.npy"], "astype"),
    "fixed point": (lambda: np.savetxt("t.csv", FLOATS.reshape(12, 3), "%f"), ["t.csv", *MESH], "fixed-point"),
    "few digits": (lambda: np.savetxt("t.csv", FLOATS.reshape(12, 3), "%.6e"), ["t.csv", *MESH], "lost"),
    "rounded": (lambda: Path("t.csv").write_text("x,y,start,end\n0,0,1.2E+11,1.3E+11"), ["t.csv"], "t.csv:2"),
    "reversed": (lambda: for_each_pe("w2,w1,w0", TIMES[..., ::-1]), ["t.csv"], "order of the words"),
    "no place": (lambda: Path("t.csv").write_text("x,y,start,end\n0,0,1,2\n?,0,1,2"), ["t.csv"], "t.csv:3: column x"),
    "PE twice": (lambda: Path("t.csv").write_text("x,y,start,end\n0,0,1,2\n0,0,1,2"), ["t.csv"], "lines 2 and 3"),
    "PE missing": (lambda: Path("t.csv").write_text("x,y,start,end\n0,0,1,2\n2,0,1,2"), ["t.csv"], "PE (1,0)"),
    "pickle": (lambda: np.savez("t", np.array([{}])), ["t.npz"], "not an integer or a float"),
    "no archive": (lambda: Path("t.npz").write_bytes(b"PK\3\4"), ["t.npz"], "not a whole .npz"),
    "no file": (lambda: None, ["t.csv"], "No such file"),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_nothing_is_guessed(report, case):
    save, words, message = REFUSALS[case]
    save()
    assert message in report("decode", *words, status=2)["error"]


def test_stamps_saved_as_cycles_give_no_figure(report):
    np.save("perf_cycles", np.array([[[1000]], [[1100]]], np.uint64))
    result = report("decode", "perf_cycles.npy", status=1)
    assert (result["mean_cycles"], [finding["kind"] for finding in result["findings"]]) == (None, ["timestamp"])
    assert report("decode", "perf_cycles.npy", "--as", "stamps")["mean_cycles"] == 100


def test_a_difference_that_wrapped_in_uint64_is_negative(report):
    np.save("perf_cycles", np.array([[100, 2**64 - 5, 100]], np.uint64))
    result = report("decode", "perf_cycles.npy", status=1)
    assert (result["mean_cycles"], result["findings"][0]["kind"]) == (100, "end-before-start")


@pytest.mark.parametrize("name", ["t.csv", "t.npy"])
def test_a_file_past_the_limit_is_not_read(report, name):
    with Path(name).open("wb") as file:
        file.truncate(2**30)
    assert "the limit is" in report("decode", name, status=2)["error"]


def test_a_member_that_claims_more_than_it_holds(report):
    with zipfile.ZipFile("t.npz", "w") as archive, archive.open("a.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<u4", "fortran_order": False, "shape": (2**40,)})
    assert "t.npz:a: truncated" in report("decode", "t.npz", status=2)["error"]


@pytest.mark.parametrize(
    "text",
    [
        "Cycle counts, CS-2\nwords,cycles\n1,100\n2,102\n",
        "\ufeffcycles,words\n100,1\n\ufeffcycles,words\n102,2\n",
        "words,cycles,\n1,100,\n2,102,\n",
    ],
    ids=["title with a comma", "joined files", "final separators"],
)
def test_a_table_as_people_save_it(report, text):
    Path("t.csv").write_text(text)
    assert report("decode", "t.csv")["mean_cycles"] == 101


def test_durations_are_not_taken_for_stamps_by_a_word_in_their_names(report):
    Path("a.csv").write_text("words,startup_cycles,end_to_end_cycles,total_cycles\n1,10,600,700\n")
    Path("b.csv").write_text("words,startup_cycles,end_to_end_cycles,total_cycles\n1,99,900,700\n")
    assert report("compare", "a.csv", "b.csv", status=1)["differing"] == 2


def test_a_table_of_pes_with_one_missing_says_so(report):
    Path("t.csv").write_text("x,y,cycles\n0,0,100\n1,0,100\n0,1,100\n")
    (finding,) = report("decode", "t.csv")["findings"]
    assert "no row is for PE (1,1)" in finding["message"]


def test_repeats_describe_a_file_and_not_the_run_folder_beside_it(report):
    report("run", "add_u32", "--set", "benchmark.iters=10", "--out", "model")
    np.save("cycles", 10 * np.load("model/perf_cycles.npy"))
    assert report("compare", "cycles.npy", "model", "--repeats", 100, "--atol", 0.001)["differing"] == 0
