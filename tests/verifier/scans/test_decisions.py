import json

import cv2
import numpy as np
import pytest
from PIL import Image

from paraph.formats import read_specimen, write_signature
from paraph.scan import Scan
from paraph.signature import Signature
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.simulated.scan_faults import degraded, pixels_of, scan_of
from paraph_tools.synthetic import Writer
from paraph_verifier.matching.matcher import Matcher
from tests.commands import paraph
from tests.verifier.scans.paper import PEN, saved, signed

SCANS = [signed(1, number) for number in range(5)]
PENS = [Writer(1).genuine(number) for number in range(5)]
METHODS = {"elastic": SCANS, "envelope": SCANS, "elastic-pen": PENS, "qiao": PENS}


@pytest.fixture(scope="module", params=METHODS)
def decide(request):
    matcher = Matcher(request.param)
    references = matcher.prepare(METHODS[request.param], Scan)
    return lambda probe: matcher.decide(references, probe)


def test_the_writer_passes_and_strangers_do_not(decide):
    own = [decide(signed(1, number)) for number in (5, 6, 7)]
    strangers = [decide(signed(writer, 0)) for writer in (2, 3, 4)]
    assert min(each.score for each in own) > max(each.score for each in strangers)
    assert "accept" in {each.outcome for each in own}
    assert {each.outcome for each in strangers} == {"reject"}


@pytest.mark.parametrize(("gain", "glare"), [(0.92, 0), (0.55, 0), (0.6, 90)])
def test_the_brightness_of_the_paper_does_not_move_the_score(decide, gain, glare):
    dimmed = scan_of(pixels_of(signed(1, 5)) * gain + glare)
    assert decide(dimmed).score == pytest.approx(decide(signed(1, 5)).score, abs=0.05)


def test_a_spoiled_scan_still_beats_every_stranger(decide):
    spoiled = [degraded(signed(1, 5), np.random.default_rng(seed)) for seed in range(3)]
    assert min(decide(each).score for each in spoiled) > decide(signed(2, 0)).score


@pytest.mark.parametrize("width_px", [2.5, 7])
def test_another_width_of_pen_is_accepted(width_px):
    matcher, probe = Matcher(), signed(1, 5, PEN._replace(width_px=width_px))
    assert matcher.decide(matcher.prepare(SCANS, Scan), probe).outcome == "accept"


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("copies", [1, 3])
def test_one_reference_or_copies_of_it_still_reject_a_stranger(method, copies):
    matcher = Matcher(method)
    references = matcher.prepare(METHODS[method][:1] * copies, Scan)
    assert matcher.decide(references, signed(2, 0)).outcome != "accept"


def test_a_second_scan_of_a_reference_does_not_narrow_the_profile():
    matcher, again = Matcher(), [scan_of(pixels_of(each)[3:, 5:]) for each in SCANS[:2]]
    distinct, doubled = (matcher.prepare(SCANS[:3] + extra, Scan) for extra in ([], again))
    scores = [matcher.decide(each, signed(1, 5)).score for each in (distinct, doubled)]
    assert scores[1] == pytest.approx(scores[0], abs=0.7)


@pytest.mark.parametrize("method", ["position", "angle", "shape-context", "online-context"])
def test_the_methods_of_table_2_verify_pens(method):
    matcher = Matcher(method)
    references = matcher.prepare(PENS, Signature)
    assert references.pipeline.method.name == method
    assert matcher.decide(references, Writer(1).genuine(5)).outcome == "accept"
    assert matcher.decide(references, Writer(2).genuine(5)).outcome == "reject"


@pytest.mark.parametrize("writer", [3, 21])
def test_grey_scans_get_the_decisions_of_their_thresholded_copies(shared, writer):
    names = [f"original_{writer}_{n}.png" for n in range(1, 7)]
    names += [f"forgeries_{writer}_{n}.png" for n in (1, 2)]
    grey = [read_specimen(shared / "samples/grey-scans" / name) for name in names]
    copies = [read_specimen(next(shared.glob(f"corpora/cedar/*/{name}"))) for name in names]
    matcher = Matcher()
    for enrolled in (grey, copies):
        references = matcher.prepare(enrolled[:5], Scan)
        for probes in (grey, copies):
            outcomes = [matcher.decide(references, probe).outcome for probe in probes[5:]]
            assert outcomes == ["accept", "reject", "reject"]


@pytest.fixture
def scan_files(tmp_path):
    return [saved(tmp_path, f"scan-{number}", scan) for number, scan in enumerate(SCANS)]


@pytest.fixture
def pen_files(tmp_path):
    paths = [tmp_path / f"pen-{number}.json" for number in range(len(PENS))]
    for path, signature in zip(paths, PENS, strict=True):
        write_signature(path, signature)
    return paths


@pytest.mark.parametrize("references", ["scan_files", "pen_files"])
def test_compare_plots_a_scan(request, tmp_path, references):
    probe, plot = saved(tmp_path, "probe", signed(1, 5)), tmp_path / "plot.png"
    done = paraph("compare", *request.getfixturevalue(references), probe, "--plot", plot)
    assert done.returncode == 0, done.stderr
    saturation = np.asarray(Image.open(plot).convert("HSV"))[:, :, 1]
    assert np.count_nonzero(saturation[: len(saturation) * 3 // 4] > 100) > 2000


def test_scans_enroll_and_verify_through_the_service(tmp_path, scan_files):
    page = np.full((1600, 1200), 255, np.uint8)
    cv2.putText(page, "Pay the bearer", (60, 200), 0, 3, 0, 5)
    own = pixels_of(signed(1, 5))
    page[1000 : 1000 + own.shape[0], 400 : 400 + own.shape[1]] = own
    cheque, stranger = saved(tmp_path, "cheque", scan_of(page)), saved(tmp_path, "x", signed(2, 0))
    home = tmp_path / "home"
    with Sandbox(home, pad=False) as sandbox:
        done = paraph("enroll", "ada", *scan_files, "--consent", "form 1", home=home)
        assert done.returncode == 0, done.stderr
        assert sandbox.admin().user("ada").scan_references == 5
        blank = paraph("verify", "ada", cheque, "--crop", "0,20%,100%,30%", home=home)
        assert (blank.returncode, "blank" in blank.stderr) == (2, True)
        done = paraph("verify", "ada", cheque, "--crop", "0,60%,100%,40%", "--json", home=home)
        assert (done.returncode, json.loads(done.stdout)["outcome"]) == (0, "accept")
        done = paraph("verify", "ada", stranger, "--json", home=home)
        assert (done.returncode, json.loads(done.stdout)["outcome"]) == (1, "reject")


def test_someone_who_enrolled_by_pen_passes_on_paper_and_keeps_their_references(tmp_path):
    with Sandbox(tmp_path, pad=False) as sandbox:
        admin = sandbox.admin()
        before = admin.enroll("ada", PENS, consent="form 1")
        assert [admin.submit("ada", signed(1, n)).outcome for n in (5, 6)] == ["accept"] * 2
        assert admin.user("ada") == before
        assert admin.submit("ada", signed(2, 0)).outcome == "reject"


def test_dimming_a_grey_scan_hardly_moves_its_score(shared):
    folder, matcher = shared / "samples/grey-scans", Matcher()
    enrolled = [read_specimen(folder / f"original_3_{n}.png") for n in range(1, 6)]
    references = matcher.prepare(enrolled, Scan)
    for name in ("original_3_6.png", "forgeries_3_1.png", "forgeries_3_2.png"):
        grey = pixels_of(read_specimen(folder / name))
        papers = [grey, grey * 0.93, grey * 0.6, grey * 0.7 + 70]
        scores = [matcher.decide(references, scan_of(each)).score for each in papers]
        # Rounding to other greys moves a few pixels of the centre line. The classes lie 8 apart.
        assert np.ptp(scores) < 0.5
