import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from paraph.errors import InputError
from paraph_tools.simulated import scan_faults as faults
from paraph_tools.simulated.scan_faults import pixels_of, scan_of
from paraph_verifier.matching.scans.cleaning import CleanInk, clean
from paraph_verifier.matching.scans.ruling import erase_ruling
from paraph_verifier.matching.scans.skeleton import skeleton_of
from tests.verifier.scans.paper import signed


def sheet():
    return np.pad(pixels_of(signed(1, 0)), 60, constant_values=255)


def outline(grey):
    """The cleaned ink, cropped and blurred, so that two cleanings can be correlated."""
    cover = clean(scan_of(grey)).cover
    left, top, width, height = cv2.boundingRect((cover > 0.4).view(np.uint8))
    small = cv2.resize(
        cover[top : top + height, left : left + width], (96, 48), interpolation=cv2.INTER_AREA
    )
    return cv2.GaussianBlur(small, (0, 0), 1).ravel()


def ruled(grey, dash_px=1000, box=False):
    grey, row = grey.copy(), int(np.quantile(np.nonzero(grey < 128)[0], 0.8))
    columns = np.arange(20, grey.shape[1] - 20)
    grey[row : row + 2, columns[columns // dash_px % 2 == 0]] = 0
    if box:
        cv2.rectangle(grey, (15, 30), (grey.shape[1] - 15, grey.shape[0] - 30), 0, 2)
    return grey


FAULTS = {
    "grey paper": lambda grey, random: 40 + grey * 0.4,
    "pencil": lambda grey, random: 190 + grey * 0.22,
    "uneven light": faults.unevenly_lit,
    "a shadow": lambda grey, random: grey * np.interp(range(grey.shape[1]), [280, 360], [1, 0.5]),
    "specks": faults.with_specks,
    "jpeg": lambda grey, random: faults.compressed(grey),
    "150 dpi": lambda grey, random: faults.rescaled(grey, 0.5),
    "600 dpi": lambda grey, random: faults.rescaled(grey, 2),
    "a wide page": lambda grey, random: faults.unevenly_lit(np.pad(grey, 500, "edge"), random),
    "a dark lid": lambda grey, random: np.pad(grey, ((30, 0), (4, 25)), constant_values=20),
    "dark corners": lambda grey, random: np.asarray(Image.fromarray(ruled(grey)).rotate(2.5)),
    "a signing line": lambda grey, random: ruled(grey),
    "a dashed line": lambda grey, random: ruled(grey, dash_px=8),
    "a box": lambda grey, random: ruled(grey, box=True),
    "a skewed form": lambda grey, random: faults.skewed(ruled(grey), 3),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_leaves_the_same_ink(fault):
    spoiled = FAULTS[fault](sheet(), np.random.default_rng(0))
    assert np.corrcoef(outline(sheet()), outline(spoiled))[0, 1] > 0.93


def test_a_hand_drawn_underline_stays():
    inked = (sheet() < 128).view(np.uint8)
    x = np.arange(60, inked.shape[1] - 60)
    y = inked.shape[0] - 40 + 5 * np.linspace(-1, 1, len(x)) ** 2
    cv2.polylines(inked, [np.column_stack([x, y]).round().astype(np.int32)], False, 1, 3)
    kept, skew = erase_ruling(inked)
    assert np.array_equal(kept, inked)
    assert skew == 0


BLANKS = {
    "white": lambda paper, random: paper,
    "black": lambda paper, random: paper * 0,
    "grain": lambda paper, random: paper - 40 + 8 * random.normal(size=paper.shape),
    "uneven light": lambda paper, random: faults.compressed(faults.unevenly_lit(paper, random)),
    "specks": faults.with_specks,
    "a blot": lambda paper, random: cv2.circle(paper, (200, 100), 9, 0, -1),
    "an unsigned line": lambda paper, random: cv2.line(paper, (30, 150), (560, 160), 0, 2),
    "an unsigned box": lambda paper, random: cv2.rectangle(paper, (30, 30), (560, 160), 0, 2),
    "an unsigned form": lambda paper, random: faults.compressed(
        faults.skewed(faults.with_specks(cv2.line(paper, (30, 99), (560, 99), 0, 2), random), 2)
    ),
}


@pytest.mark.parametrize("blank", BLANKS)
def test_a_blank_scan_is_refused(blank):
    grey = BLANKS[blank](np.full((200, 600), 255, np.float32), np.random.default_rng(0))
    with pytest.raises(InputError, match="blank|mostly dark" if blank == "black" else "blank"):
        skeleton_of(clean(scan_of(grey)))


def test_a_page_of_print_is_unsigned():
    page = np.full((1200, 900), 255, np.uint8)
    for row in range(60, 1150, 40):
        cv2.putText(page, "Pay the bearer on demand " * 2, (30, row), 0, 1, 0, 2)
    with pytest.raises(InputError, match=r"unsigned.*--crop"):
        skeleton_of(clean(scan_of(page)))


def test_light_ink_on_dark_paper_is_refused():
    with pytest.raises(InputError, match="dark ink on light paper"):
        clean(scan_of(255 - sheet()))


def test_the_skeleton_of_a_cross_and_a_ring_has_their_branches():
    cover = np.zeros((200, 320), np.float32)
    cover[98:103, 20:180] = cover[20:180, 98:103] = 1
    cv2.circle(cover, (250, 100), 40, 1, 5)
    skeleton = skeleton_of(CleanInk(cover, pen_px=5))
    lengths = sorted(np.hypot(*np.diff(each, axis=0).T).sum() for each in skeleton.branches())
    assert lengths == pytest.approx([78, 78, 78, 78, 2 * np.pi * 40], abs=4)
    assert sorted(np.unique(skeleton.vertices, return_counts=True)[1]) == [1, 1, 1, 1, 2, 4]


@settings(max_examples=40)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(0, 12), st.integers(0, 2**32))
def test_any_picture_gives_a_centre_line_within_it_or_a_refusal(width, height, lines, seed):
    random, grey = np.random.default_rng(seed), np.full((height, width), 255, np.uint8)
    for x, y, to_x, to_y, shade, pen in random.integers(
        1, [width + 1, height + 1] * 2 + [255, 9], (lines, 6)
    ).tolist():
        cv2.line(grey, (x, y), (to_x, to_y), shade, pen)
    try:
        ink = clean(scan_of(grey))
        points = skeleton_of(ink).points
    except InputError:
        return
    assert ((points > 0) & (points < ink.cover.shape[::-1])).all()
