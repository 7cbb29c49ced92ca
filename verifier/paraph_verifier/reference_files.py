"""Reference files under a `--crop` or `--page` that was chosen for the probe's page."""

from contextlib import suppress
from pathlib import Path

from paraph.errors import InputError
from paraph.formats import ReadOptions, read_specimen
from paraph.scan import Scan, Specimen

TIGHT_SHARE = 0.5  # of the picture's width or height


def read_reference(path: Path, options: ReadOptions) -> Specimen:
    """A reference that is one page, or a signature alone, is taken whole."""
    if options.blank:
        with suppress(InputError):  # or else it is another form
            return read_specimen(path, options)
        return read_reference(path, options._replace(blank=None))
    if options.page:
        with suppress(InputError):
            return read_reference(path, options._replace(page=None))
    whole = read_specimen(path, options._replace(crop=None))
    if not options.crop or not isinstance(whole, Scan) or _is_tight(whole):
        return whole
    from paraph_verifier.matching.scans.cleaning import clean

    try:
        cropped = read_specimen(path, options)
        clean(cropped)
    except InputError:  # another kind of form, which is signed elsewhere
        return whole
    return cropped


def _is_tight(scan: Scan) -> bool:
    from paraph_verifier.matching.scans.cleaning import clean

    try:
        ink = clean(scan)
    except InputError:
        return False
    page = scan.source or scan
    share = max(ink.place.width / page.width, ink.place.height / page.height)
    return ink.is_alone or share >= TIGHT_SHARE
