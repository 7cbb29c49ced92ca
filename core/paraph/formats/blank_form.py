"""Taking the print of a blank form out of a page that was filled in."""

from functools import lru_cache

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from paraph.errors import InputError, importing_extra
from paraph.formats.images import MM_PER_INCH
from paraph.scan import Scan

with importing_extra("scans", "--blank"):
    import cv2

Grey = NDArray[np.uint8]
Numbers = NDArray[np.float32]

SEARCH_PX = 1400
FEATURES, LEAST_MATCHES = 3000, 20
NEAR_MM, TALLEST_TYPE_MM = 2, 8
TYPE = 0.6  # of the light is the most that type leaves; patterns are paler
OPAQUE = 0.45  # print that leaves less of the light hides the ink on it
WRITTEN = 0.72  # writing leaves less of the light than this

ANOTHER_FORM = "the page is not the form that --blank shows; give an unsigned scan of the same form"


def without_print(scan: Scan, blank: Scan) -> Scan:
    """Ink and print each take a share of the light, so dividing by the blank leaves the ink."""
    page, form = _pixels(scan), _pixels(blank)
    placing = _refined(page, form, _placing(scan, blank))
    form = _placed(form, placing, page)
    (paper, light), (_, printed) = _paper_and_light(page), _paper_and_light(form)
    # Two scans never agree to the pixel, so the print counts a little wider than it is.
    printed = np.asarray(cv2.erode(printed, np.ones((3, 3), np.uint8)), np.float32)
    ink = np.minimum(light / printed.clip(0.02), 1)
    ink[printed < OPAQUE] = 1
    ink[cv2.blur(ink, (3, 3)) > (1 + WRITTEN) / 2] = 1
    px_per_mm = (scan.dpi or 250) / MM_PER_INCH
    bridge = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(0.5 * px_per_mm) * 2 + 1,) * 2)
    bridged = np.maximum(light, cv2.morphologyEx(ink, cv2.MORPH_OPEN, bridge))
    ink = np.where(printed < WRITTEN, bridged, ink)
    is_kept = _far_print(printed, ink, px_per_mm)
    return replace(scan, grey=np.where(is_kept, page, ink * paper).astype(np.uint8).tobytes())


def _far_print(printed: Numbers, ink: Numbers, px_per_mm: float) -> NDArray[np.bool_]:
    """Words of type that are clear of all writing. They stay, to show which way is up."""
    words = cv2.dilate((printed < TYPE).view(np.uint8), np.ones((round(px_per_mm) + 1,) * 2))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(words)
    is_bare = (cv2.blur(ink, (3, 3)) > WRITTEN).view(np.uint8)
    is_near = cv2.distanceTransform(is_bare, cv2.DIST_L2, 3) < NEAR_MM * px_per_mm
    is_far = np.bincount(labels[is_near], minlength=count) == 0
    is_far &= boxes[:, 2:4].min(axis=1) < TALLEST_TYPE_MM * px_per_mm
    return np.asarray(is_far[labels])


def _pixels(scan: Scan) -> Grey:
    return np.frombuffer(scan.grey, np.uint8).reshape(scan.height, scan.width)


def _paper_and_light(grey: Grey) -> tuple[Numbers, Numbers]:
    """The paper's brightness, and the share of it that each pixel has."""
    small = cv2.resize(
        grey, [1 + side // 8 for side in grey.shape[::-1]], None, 0, 0, cv2.INTER_AREA
    )
    small = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    paper = cv2.resize(small, grey.shape[::-1]).astype(np.float32).clip(1)
    return paper, np.minimum(grey / paper, 1)


@lru_cache(2)  # a folder of pages shares one blank
def _features(scan: Scan) -> tuple[Numbers, Grey]:
    scale = min(1, SEARCH_PX / max(scan.width, scan.height))
    if min(scan.width, scan.height) * scale < 64:
        raise InputError(ANOTHER_FORM)
    small = cv2.resize(_pixels(scan), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    points, descriptors = cv2.ORB.create(FEATURES).detectAndCompute(small, None)
    if len(points) < LEAST_MATCHES:
        raise InputError(ANOTHER_FORM)
    return np.array([point.pt for point in points], np.float32) / scale, np.asarray(
        descriptors, np.uint8
    )


def _placing(scan: Scan, blank: Scan) -> Numbers:
    """The homography from the blank's pixels to the page's, from the corners that they share."""
    (theirs, known), (ours, seen) = _features(blank), _features(scan)
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(known, seen)
    return _fitted(theirs[[m.queryIdx for m in matches]], ours[[m.trainIdx for m in matches]], 4)


def _placed(form: Grey, placing: Numbers, page: Grey) -> Grey:
    placed = cv2.warpPerspective(form, placing, page.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(placed, np.uint8)


def _refined(page: Grey, form: Grey, placing: Numbers) -> Numbers:
    """To a fraction of a pixel."""
    placed = _placed(form, placing, page)
    corners = cv2.goodFeaturesToTrack(placed, 500, 0.03, 25)
    if corners is None:
        raise InputError(ANOTHER_FORM)
    moved, *_ = cv2.calcOpticalFlowPyrLK(placed, page, corners, corners.copy(), maxLevel=2)
    return np.asarray(
        _fitted(np.asarray(corners, np.float32), np.asarray(moved, np.float32), 1) @ placing
    )


def _fitted(sources: Numbers, targets: Numbers, within_px: float) -> Numbers:
    if len(sources) < LEAST_MATCHES:
        raise InputError(ANOTHER_FORM)
    homography, agreeing = cv2.findHomography(sources, targets, cv2.USAC_MAGSAC, within_px)
    if homography is None or agreeing.sum() < LEAST_MATCHES:
        raise InputError(ANOTHER_FORM)
    return np.asarray(homography)
