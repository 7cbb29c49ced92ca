"""The paper of a scan: cut out from a darker ground, flattened, and turned as it is asked."""

from typing import NamedTuple, Self

import cv2
import numpy as np

from paraph.errors import InputError
from paraph.scan import Place, Scan
from paraph_verifier.matching.arrays import Floats
from paraph_verifier.matching.scans.lighting import NO_TINT, Grey, darkness_of, tints_of

MIN_EXTENT_PX = 24
PREVIEW_PX = 320
PAPER_SHARES = (0.1, 0.95)  # of the picture
DARKER_GROUND = 0.72  # of the paper's brightness
LEAST_GROUND = 0.7  # of the picture's border; a shadow covers less
TRIMMED = 0.012  # of the paper's size, so that none of its edge is left


class Sheet(NamedTuple):
    darkness: Grey
    tints: Grey | None  # as `tints_of` gives them, at half the size
    to_scan: Floats  # the homography from these pixels to the scan's

    @classmethod
    def of(cls, scan: Scan) -> Self:
        if max(scan.width, scan.height) < MIN_EXTENT_PX or min(scan.width, scan.height) < 4:
            raise InputError(
                f"a scan of {scan.width} x {scan.height} pixels is too small to verify"
            )
        grey = np.frombuffer(scan.grey, np.uint8).reshape(scan.height, scan.width)
        colour: Grey | None = None
        to_scan: Floats = np.eye(3)
        if scan.colour:
            planes = np.frombuffer(scan.colour, np.uint8).reshape(2, *scan.colour_size[::-1])
            colour = np.dstack(tuple(planes))
        if (corners := _corners_of_paper(grey)) is not None:
            to_scan, size = _flattening(corners)
            grey, colour = _warped(grey, colour, to_scan, size)
        return cls(darkness_of(grey), None if colour is None else tints_of(grey, colour), to_scan)

    def part(self, left: int, top: int, right: int, bottom: int) -> "Sheet":
        left, top, right, bottom = (
            max(0, edge) // 2 for edge in (left, top, right + 1, bottom + 1)
        )
        tints = None if self.tints is None else self.tints[top:bottom, left:right]
        darkness = self.darkness[2 * top : 2 * bottom, 2 * left : 2 * right]
        return Sheet(darkness, tints, self.to_scan @ _shift(2 * left, 2 * top))

    def turned(self, degrees: float, kept: Floats | None = None) -> "Sheet":
        """Against the clock. It reaches as far as the points `kept`, or else keeps everything."""
        turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, 1), (0, 0, 1)])
        height, width = self.darkness.shape
        points = _mapped(turn, _corners(Place(0, 0, width, height)) if kept is None else kept)
        back = np.linalg.inv(turn) @ _shift(*np.rint(points.min(axis=0)))
        size = np.rint(np.ptp(points, axis=0)).astype(int) + 1
        return Sheet(*_warped(self.darkness, self.tints, back, size.tolist()), self.to_scan @ back)

    def in_scan(self, place: Place) -> Place:
        """The upright frame around a place of this sheet."""
        points = np.rint(_mapped(self.to_scan, _corners(place))).astype(int).clip(0)
        return Place(*points.min(axis=0).tolist(), *(np.ptp(points, axis=0) + 1).tolist())


def _shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def _corners(place: Place) -> Floats:
    """Clockwise from the top left."""
    spans = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (place.width - 1, place.height - 1)
    return np.asarray(np.add(spans, (place.left, place.top)), float)


def _mapped(homography: Floats, points: Floats) -> Floats:
    return np.asarray(cv2.perspectiveTransform(points[None].astype(float), homography)[0], float)


def _warped(
    whole: Grey, halved: Grey | None, back: Floats, size: list[int]
) -> tuple[Grey, Grey | None]:
    how = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    whole = np.asarray(cv2.warpPerspective(whole, back, size, flags=how), np.uint8)
    if halved is None:
        return whole, None
    doubling = _shift(0.5, 0.5) @ np.diag([2, 2, 1])
    back, size = np.linalg.inv(doubling) @ back @ doubling, [max(1, side // 2) for side in size]
    moved = cv2.warpPerspective(halved, back, size, flags=how, borderValue=(NO_TINT, NO_TINT))
    return whole, np.asarray(moved, np.uint8)


def _corners_of_paper(grey: Grey) -> Floats | None:
    """Clockwise from the top left, if four straight edges part the paper from a darker ground."""
    step = max(1, max(grey.shape) // PREVIEW_PX)
    small = cv2.morphologyEx(grey[::step, ::step], cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    _, is_light = cv2.threshold(small, 0, 1, cv2.THRESH_OTSU)
    border = np.concatenate([is_light[0], is_light[-1], is_light[:, 0], is_light[:, -1]])
    if 1 - border.mean() < LEAST_GROUND or not is_light.any():
        return None
    outlines, _ = cv2.findContours(is_light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    outline = max(outlines, key=cv2.contourArea)
    hull, area = cv2.convexHull(outline), cv2.contourArea(outline)
    corners = cv2.approxPolyDP(hull, 0.02 * cv2.arcLength(hull, True), True)
    is_paper = (
        len(corners) == 4
        and PAPER_SHARES[0] < area / small.size < PAPER_SHARES[1]
        and 0.95 < area / cv2.contourArea(corners) < 1.05
        and cv2.mean(small, 1 - is_light)[0] < DARKER_GROUND * cv2.mean(small, is_light)[0]
    )
    if not is_paper:
        return None
    points = corners[:, 0] * float(step)
    points += TRIMMED * (points.mean(axis=0) - points) * 2
    points = points[np.angle((points - points.mean(axis=0)) @ [1, 1j]).argsort()]
    # The top is the side that runs most nearly to the right.
    first = np.abs(np.angle((np.roll(points, -1, axis=0) - points) @ [1, 1j])).argmin()
    return np.asarray(np.roll(points, -first, axis=0))


def _flattening(corners: Floats) -> tuple[Floats, list[int]]:
    """The homography from the flat paper to the picture, and the flat paper's size."""
    sides = np.hypot(*(np.roll(corners, -1, axis=0) - corners).T)
    width, height = np.rint((sides[:2] + sides[2:]) / 2).astype(int).clip(2).tolist()
    flat = _corners(Place(0, 0, width, height))
    to_picture = cv2.getPerspectiveTransform(flat.astype(np.float32), corners.astype(np.float32))
    return np.asarray(to_picture, float), [width, height]
