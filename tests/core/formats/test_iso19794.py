import struct

import pytest

from paraph.errors import InputError
from paraph.formats import encode_signature
from paraph.signature import Point, Signature
from tests.core.formats.strategies import ink, lengths

X, Y, T, DT, F, S, AZIMUTH = (1 << bit for bit in (15, 14, 8, 7, 6, 5, 2))
PER_METRE = b"\x80\xeb\x89"  # (1 + 905/2048) * 2**13 = 11812, or 300 dpi
PER_SECOND = b"\x80\xcf\xa0"  # 1000
PLAIN = b"\0"
ZERO = 32768


def record(mask, descriptions, layout, points, extension=b"", version=b" 10\0"):
    head = b"SDI\0" + version + mask.to_bytes(2) + b"".join(descriptions) + b"\0"
    body = bytes([0x80 if extension else 0]) + len(points).to_bytes(3)
    body += b"".join(struct.pack(layout, *point) for point in points)
    return head + body + (len(extension).to_bytes(2) + extension if extension else b"")


def test_steps_force_and_scales_are_read(read):
    force = b"\x78" + struct.pack(">4H", 0, 200, 90, 5)  # minimum, maximum, mean, deviation
    points = [(ZERO - 5, ZERO + 1, 0, 50), (ZERO, ZERO + 2, 10, 100), (0, 0, 10, 0)]
    points.append((ZERO + 7, ZERO + 4, 300, 200))
    descriptions = [PER_METRE, PER_METRE, PER_SECOND, force]
    signature = read(record(X | Y | DT | F, descriptions, ">4H", points, b"vendor"), ".sign")
    assert signature.strokes() == [[(0, -5, 1, 0.25), (0.01, 0, 2, 0.5)], [(0.32, 7, 4, 1)]]
    assert signature.units_per_mm == 11.812


@pytest.mark.parametrize("switch", "BH")
@pytest.mark.parametrize("extension", [b"", b"more"])
def test_the_tip_switch_may_take_one_byte_or_two(read, switch, extension):
    points = [(ZERO + i, ZERO, 8 * i, i != 2, 77) for i in range(5)]
    descriptions = [PLAIN, PLAIN, PER_SECOND, PLAIN, PLAIN]
    content = record(X | Y | T | S | AZIMUTH, descriptions, f">3H{switch}H", points, extension)
    signature = read(content, ".iso")
    assert ink(signature, "x") == [0, 1, 3, 4]
    assert (lengths(signature), signature.duration_s, signature.pressure) == ([2, 2], 0.032, None)


def test_a_constant_step_gives_the_rate_and_unequal_scales_are_evened(read):
    at_200_hz, twice_as_fine = b"\x84\xbc\x80", b"\x80\xf3\x89"
    points = [(ZERO, ZERO), (ZERO + 10, ZERO + 20)]
    signature = read(record(X | Y | DT, [PER_METRE, twice_as_fine, at_200_hz], ">2H", points), "")
    assert signature.strokes() == [[(0, 0, 0, None), (0.005, 10, 10, None)]]


def test_time_without_a_scale_needs_its_unit(read):
    content = record(X | Y | T, [PLAIN] * 3, ">3H", [(0, 0, 0), (1, 1, 20)])
    with pytest.raises(InputError, match="--time-unit"):
        read(content, ".iso")
    assert read(content, ".iso", time_unit="ms").duration_s == 0.02


def test_the_bytes_written_follow_the_layout():
    stroke = [Point(0, -5, 1, 0.2), Point(0.01, 6, 2, 1)]
    descriptions = [PLAIN, PLAIN, b"\x80\xe9\xc4", b"\x60\0\0\xff\xff"]
    points = [(ZERO - 5, ZERO + 1, 0, 13107), (ZERO + 6, ZERO + 2, 100, 65535)]
    expected = record(X | Y | DT | F, descriptions, ">4H", points)
    assert encode_signature(Signature.from_strokes([stroke]), "iso") == expected


@pytest.mark.parametrize("units_per_mm", [1, 11.811, 100, 200])
def test_another_program_finds_the_true_size(read, units_per_mm):
    stroke = [Point(0, 0, 0), Point(0.01, 80 * units_per_mm, 30 * units_per_mm)]
    content = encode_signature(Signature.from_strokes([stroke], None, units_per_mm), "iso")
    foreign = read(content.replace(b"Paraph", b"Others"), ".iso")
    assert (foreign.x[1] - foreign.x[0]) / foreign.units_per_mm == pytest.approx(80, rel=1e-3)


ONE = record(X | Y, [PLAIN, PLAIN], ">2H", [(1, 2)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (ONE.replace(b" 10\0", b"020\0"), "19794-7:2014"),
        (ONE.replace(b" 10\0", b"030\0"), "version '030'"),
        (ONE.replace(b"SDI\0 10", b"SCD\x00020"), "2014.*compressed"),
        (b'<S xmlns="http://standards.iso.org/iso-iec/19794/-7/ed-2/amd/1"/>', "XML.*19794-7:2014"),
        (ONE[:-1], "cut short"),
        (ONE + b"\0", "left over"),
        (record(X, [PLAIN], ">H", [(1,)]), "no Y"),
        (record(X | Y, [b"\x02", PLAIN], ">2H", [(1, 2)]), "linear part"),
        (ONE[:-7] + b"\xff\xff\xff", "too many"),
    ],
)
def test_a_record_that_cannot_be_read_is_refused_by_name(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, ".iso")
