"""Decoders to check: right ones for every layout, and one for each fault. Scripts under test use them too."""

import io
import os
import struct
from dataclasses import dataclass

import numpy as np

RANGE = 1 << 48


def halves(array):
    return np.ascontiguousarray(array).view(np.uint16)


def join(words, first=0):
    return sum(words[..., first + i].astype(np.int64) << 16 * i for i in range(3))


def signed(difference):
    return (difference + RANGE // 2) % RANGE - RANGE // 2


def hops(stamps):
    return np.indices(stamps.shape).sum(axis=0)


def figures(start, end, reference, repeats, delay=None):
    if repeats < 1:
        raise ValueError("no repeats")
    cycles = signed(end - start)
    if (cycles < 0).any():
        raise ValueError("an end lies before its start")
    begin = signed(start - reference) + (hops(start) if delay is None else delay)
    return cycles.mean() / repeats, ((begin + cycles).max() - begin.min()) / repeats


def stamps(time, ref):
    return join(halves(time)), join(halves(time), 3), join(halves(ref))


def packed(time_memcpy_hwl, time_ref_hwl, P, total_repeat_times):
    return figures(*stamps(time_memcpy_hwl, time_ref_hwl), total_repeat_times)


def south_east(time, ref, Px, Py, repeats):
    start, end, reference = stamps(time, ref)
    return figures(start, end, reference, repeats, hops(start)[::-1, ::-1])


def single(buffer, repeats):
    words = halves(buffer)
    mean, span = figures(join(words), join(words, 3), join(words, 6), repeats)
    return {"span": span, "mean": mean, "pes": words[..., 0].size}


def split(start, end):
    return (join(end) - join(start)) % RANGE


def spada(start, stop, width, height):
    return split(start.reshape(height, width, 3), stop.reshape(height, width, 3))


def flat_words(time, ref, width, height, repeats):
    time, ref = (array.reshape(-1, width, height).transpose() for array in (time, ref))
    return figures(join(time), join(time, 3), join(ref), repeats)


def padded(start, end):
    return np.median(split(halves(start), halves(end)))


@dataclass
class Phases:
    phase_cycles: list
    span: float


def markers(time, ref, repeats):
    marks = [join(halves(time), 4 * i) for i in range(3)]
    phases = [signed(marks[i + 1] - marks[i]).mean() / repeats for i in range(2)]
    return Phases(phases, figures(marks[0], marks[2], join(halves(ref)), repeats)[1])


def record(records, ref, repeats):
    return figures(*stamps(records[..., 2:5], ref), repeats)


def one_pe(buffer):
    a, b, c = (int(word) & 0xFFFFFFFF for word in struct.unpack("<3I", buffer.tobytes()))
    return ((b >> 16 | c << 16) - (a | (b & 0xFFFF) << 32)) % RANGE


def plain_figures(start, end, reference, repeats):
    start, end = (stamp - reference + hops(start) for stamp in (start, end))
    return (end - start).mean() / repeats, (end.max() - start.min()) / repeats


def f1(time, ref, repeats):
    """NumPy 1 keeps an array's type through a shift, just as NumPy 2 keeps a scalar's."""

    def narrow(words, i=0):
        return (words[..., i] + (words[..., i + 1] << np.uint16(16))).astype(np.int64)

    return plain_figures(narrow(halves(time)), narrow(halves(time), 3), narrow(halves(ref)), repeats)


def through_double(array):
    return np.array(array.tolist(), dtype=np.float32)


def f2(time, ref, repeats):
    return figures(*stamps(through_double(time), ref), repeats)


def f2_in_reference(time, ref, repeats):
    return figures(*stamps(time, through_double(ref)), repeats)


def f3(time, ref, repeats):
    text = io.StringIO()
    np.savetxt(text, time.ravel(), fmt="%f")
    return plain_figures(*stamps(np.array(text.getvalue().split(), np.float32).reshape(time.shape), ref), repeats)


def f4(time, ref, repeats):
    return plain_figures(*stamps(time.view(np.uint32).astype(np.float32), ref), repeats)


def f4_to_integer(time, ref, repeats):
    return plain_figures(*stamps(time.astype(np.uint32), ref), repeats)


def f6(time, ref, repeats):
    start, end, reference = stamps(time, ref)
    return figures(start, end, reference, repeats, hops(start)[:, ::-1])


def f7(time, ref, repeats):
    start, end, reference = stamps(time, ref)
    return figures(start, end, reference, repeats, -hops(start))


def no_hops(time, ref, repeats):
    return figures(*stamps(time, ref), repeats, 0)


def f8(time, ref, repeats):
    start, end, reference = stamps(time, ref)
    return figures(start, end, reference % 2**32, repeats)


def f9(time, ref, repeats):
    return plain_figures(*stamps(time, ref), repeats)


def f10(time):
    start, end, _ = (stamp.astype(np.uint64) for stamp in stamps(time, time))
    return (end - start).mean()


def f11(time):
    return np.stack(stamps(time, time)[:2])


def f12(time, ref, Px, Py, repeats):
    return figures(*stamps(time.reshape(Px, Py, 3), ref.reshape(Px, Py, 2)), repeats)


def f12_transposed(time):
    start, end, _ = stamps(time, time)
    return signed(end - start).T


def f14(time, ref, repeats):
    return figures(*stamps(time, ref), np.array(repeats).astype(np.int16))


def f15(time, repeats):
    start, end, _ = stamps(time, time)
    return figures(start, end, start[0, 0], repeats, 0)


def three_faults(time, ref, repeats):
    start, end, reference = stamps(through_double(time), ref)
    return plain_figures(start, end, reference + 2 * hops(start), repeats)


def one_too_many(time, ref, repeats):
    mean, span = figures(*stamps(time, ref), repeats)
    return mean, span + 1 / repeats


def slowest_for_span(time, ref, repeats):
    start, end, _ = stamps(time, ref)
    return signed(end - start).mean() / repeats, signed(end - start).max() / repeats


def mean_twice(time, ref, repeats):
    return (packed(time, ref, 0, repeats)[0],) * 2


def nothing(time, ref, repeats):
    packed(time, ref, 0, repeats)


def raises(time):
    raise KeyError("no such column")


def dies(time):
    print("about to go")
    os.abort()


def hangs(time):
    print("working on it")
    while True:
        pass


def rubbish(time):
    return "all is well"


def unclear(time, ref, alpha, beta, gamma, delta):
    return figures(*stamps(time, ref), delta)


def whole_cycles(time, ref, repeats):
    return tuple(int(figure) for figure in packed(time, ref, 0, repeats))


def least_as_mean(time, ref, repeats):
    start, end, _ = stamps(time, ref)
    return {"mean_cycles": signed(end - start).min() / repeats, "span": packed(time, ref, 0, repeats)[1]}
