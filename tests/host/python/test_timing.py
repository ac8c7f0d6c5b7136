"""The package's decoder, on words made from known times."""

import tracemalloc

import numpy as np
import pytest

import tickmesh


def packed(*stamps):
    """48-bit stamps of shape (h, w), as the float32 words that a kernel packs them into."""
    halves = [(stamp % 2**48 >> shift).astype(np.uint16) for stamp in stamps for shift in (0, 16, 32)]
    halves += [np.zeros_like(halves[0])] * (len(halves) % 2)
    return np.stack(halves, axis=-1).view(np.float32)


class Mesh:
    """Counters with any offsets, a wave from the north-west, and PEs that start when they like."""

    def __init__(self, height, width):
        random = np.random.default_rng(1)
        offset = random.integers(2**48, size=(height, width))
        offset.flat[:3] = 2**48 - 1200, 0x7F800001, 2**32 - 1200
        self.start = random.integers(1000, 1100, size=(height, width))
        self.cycles = random.integers(70000, 90000, size=(height, width))
        self.words = packed(offset + self.start, offset + self.start + self.cycles)
        self.reference = packed(offset + np.add.outer(np.arange(height), np.arange(width)))
        self.span = (self.start + self.cycles).max() - self.start.min()


def test_decode_timing_gives_the_true_mean_and_span():
    mesh = Mesh(8, 8)
    mean, span = tickmesh.decode_timing(mesh.words, mesh.reference, 8, np.int16(10))
    assert (mean, span) == pytest.approx((mesh.cycles.mean() / 10, mesh.span / 10), abs=1e-9)


@pytest.mark.parametrize(
    "form",
    [
        lambda words: words,
        np.asfortranarray,
        lambda words: words.view(np.int32),
        lambda words: words.byteswap().view(">f4"),
        lambda words: np.repeat(words, 2, axis=1)[:, ::2],
        lambda words: words.ravel(),
    ],
)
def test_any_arrangement_of_the_same_words_decodes_alike(form):
    mesh = Mesh(3, 5)
    timing = tickmesh.decode(form(mesh.words), form(mesh.reference), sync="north-west", shape=(3, 5))
    np.testing.assert_array_equal(timing.cycles, mesh.cycles)
    np.testing.assert_array_equal(timing.starts, mesh.start)
    assert timing.findings == []


def test_without_a_wave_there_is_no_span():
    timing = tickmesh.decode(Mesh(3, 5).words)
    assert (timing.span_cycles, timing.starts) == (None, None)


def test_the_words_are_not_copied():
    words = Mesh(200, 200).words
    tracemalloc.start()
    tickmesh.decode(words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < words.nbytes / 10


def test_stamps_that_cannot_be_a_duration_are_named():
    mesh = Mesh(4, 4)
    mesh.words[1, 2] = 0
    timing = tickmesh.decode(mesh.words)
    assert [(finding.kind, finding.pes) for finding in timing.findings] == [("unwritten", [(2, 1)])]
    assert np.argwhere(~timing.valid).tolist() == [[1, 2]]
    with pytest.raises(tickmesh.Failure, match=r"PE \(2,1\)"):
        tickmesh.decode_timing(mesh.words, mesh.reference, 4, 1)


def test_decode_timing_gives_no_span_without_a_reference():
    mesh = Mesh(4, 4)
    with pytest.warns(UserWarning, match="reference"):
        mean, span = tickmesh.decode_timing(mesh.words, np.zeros_like(mesh.reference), 4, 1)
    assert mean == mesh.cycles.mean()
    assert np.isnan(span)


@pytest.mark.parametrize(
    ("words", "side", "repeats", "complaint"),
    [
        (np.ones((4, 4, 3)), 4, 1, "float64 cannot hold"),
        (np.ones((4, 4, 2), np.float32), 4, 1, r"shape \(height, width, 3\)"),
        (np.ones((4, 4, 3), np.float32), 5, 1, "is for 4x4 PEs, not 5x5"),
        (np.ones((4, 4, 3), np.float32), 4, 0, "at least 1"),
    ],
)
def test_bad_input_is_refused(words, side, repeats, complaint):
    with pytest.raises(tickmesh.InputError, match=complaint):
        tickmesh.decode_timing(words, np.ones((4, 4, 2), np.float32), side, repeats)


def test_a_start_that_was_never_written_counts_in_no_figure():
    mesh = Mesh(4, 4)
    mesh.words.view(np.uint16)[2, 1, :3] = 0
    timing = tickmesh.decode(mesh.words, mesh.reference)
    assert (2, 1) not in zip(*np.nonzero(timing.valid), strict=True)
    assert timing.mean_cycles == pytest.approx(mesh.cycles[timing.valid].mean())
