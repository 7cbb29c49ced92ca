"""Where the signature lies in a specimen, without loading OpenCV for a pen's."""

from paraph.scan import Place, Scan, Specimen


def place_of(probe: Specimen) -> Place | None:
    if not isinstance(probe, Scan):
        return None
    from paraph_verifier.matching.scans.cleaning import signature_place

    return signature_place(probe)
