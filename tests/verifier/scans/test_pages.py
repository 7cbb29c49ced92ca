"""Synthetic signatures on whole cheques, slips and forms, with no crop."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from paraph.errors import InputError
from paraph.formats import read_specimen
from paraph.scan import Place, Scan
from paraph_tools.simulated import documents
from paraph_tools.simulated.forms import LAYOUTS
from paraph_tools.simulated.sandbox import Sandbox
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.matching.scans import network
from paraph_verifier.matching.scans.cleaning import signature_place
from paraph_verifier.matching.scans.marks import Marks
from paraph_verifier.matching.scans.rings import without_rims
from tests.commands import paraph
from tests.verifier.scans.paper import OWNER, edges, filled, form, saved, scanned, signed


@pytest.mark.parametrize(
    ("layout", "scanner", "dpi"),
    list(zip(LAYOUTS, ["colour", "grey", "fax", "pdf"], [300, 200, 200, 300], strict=True)),
)
def test_only_the_signature_on_a_page_counts(tmp_path, layout, scanner, dpi):
    def page(writer, number=0):
        return read_specimen(scanned(tmp_path, layout, writer, number, scanner, dpi))

    matcher, own = Matcher(), page(OWNER, 5)
    truth = edges(filled(layout, OWNER, 5).place) * dpi / 300
    assert edges(signature_place(own)) == pytest.approx(truth, abs=dpi / 7)
    for references in ([page(OWNER, n) for n in range(5)], [signed(OWNER, n) for n in range(5)]):
        enrolled = matcher.prepare(references, Scan)
        assert matcher.decide(enrolled, own).outcome == "accept"
        assert {matcher.decide(enrolled, page(n)).outcome for n in (2, 3)} == {"reject"}
    with pytest.raises(InputError, match="unsigned"):
        matcher.decide(enrolled, page(None))


def test_a_page_of_several_signatures_is_one_try():
    """Whoever's references it meets, the same signature is scored."""
    page = np.full((1500, 1800), 255, np.uint8)
    page[:420, :1800] = np.asarray(form("a4").picture.convert("L"))[1050:1470, 200:2000]
    for writer, (top, left) in {1: (500, 100), 2: (500, 1050), 3: (1000, 500)}.items():
        scan = signed(writer, 5)
        grey = np.frombuffer(scan.grey, np.uint8).reshape(scan.height, -1)
        page[top : top + scan.height, left : left + scan.width] = grey
    matcher, probe = Matcher(), Scan(1800, 1500, page.tobytes(), 300)
    profiles = [matcher.prepare([signed(w, n) for n in range(5)], Scan) for w in (1, 2, 3)]
    outcomes = [matcher.decide(profile, probe).outcome for profile in profiles]
    assert sorted(outcomes) == ["accept", "reject", "reject"]


def test_a_printed_facsimile_is_no_reference(tmp_path):
    matcher, printed = Matcher(), filled("slip", OWNER)
    paths = [
        documents.scan_to(tmp_path / str(n), printed, "grey", 300, np.random.default_rng(n))
        for n in range(3)
    ]
    with pytest.raises(InputError, match="same mark is on every reference"):
        matcher.prepare([read_specimen(path) for path in paths], Scan)


def test_a_profile_of_five_people_admits_no_sixth():
    matcher = Matcher()
    enrolled = matcher.prepare([signed(writer, 0) for writer in range(2, 7)], Scan)
    assert "accept" not in {matcher.decide(enrolled, signed(n, 0)).outcome for n in range(7, 19)}


def test_forms_enroll_and_cheques_verify_through_the_service(tmp_path):
    forms = [scanned(tmp_path, "a4", OWNER, number, "pdf") for number in range(5)]
    by_five = [scanned(tmp_path, "indian-cheque", writer) for writer in range(2, 7)]
    first, second = (scanned(tmp_path, "indian-cheque", OWNER, number) for number in (5, 6))
    home = tmp_path / "home"
    with Sandbox(home, pad=False) as sandbox:
        done = paraph("enroll", "bob", *by_five, "--consent", "form 1", home=home)
        assert done.returncode != 0
        assert "unlike" in done.stderr or "differ" in done.stderr
        done = paraph("enroll", "ada", *forms, "--consent", "form 1", home=home)
        assert done.returncode == 0, done.stderr
        done = paraph("verify", "ada", scanned(tmp_path, "indian-cheque", None), home=home)
        assert (done.returncode, "unsigned" in done.stderr) == (2, True)
        (tmp_path / "again").mkdir()
        again = scanned(tmp_path / "again", "indian-cheque", OWNER, 5, "grey", 200)
        admin = sandbox.admin()
        results = [
            admin.submit("ada", read_specimen(p)) for p in (first, second, by_five[0], again)
        ]
        assert [each.outcome for each in results] == ["accept", "accept", "reject", "reject"]
        assert results[3].reason == "replay"


def test_compare_and_inspect_say_where_the_signature_is(tmp_path):
    references = [saved(tmp_path, f"slip-{n}", signed(OWNER, n)) for n in range(5)]
    cheque, plot = scanned(tmp_path, "us-cheque", OWNER, 5), tmp_path / "plot.png"
    answer = json.loads(paraph("compare", *references, cheque, "--json", "--plot", plot).stdout)
    place = Place(**answer["place"])
    assert edges(place) == pytest.approx(edges(filled("us-cheque", OWNER, 5).place), abs=40)
    assert f"signature at {place}" in paraph("compare", *references, cheque).stdout
    assert json.loads(paraph("inspect", cheque, "--json").stdout)["place"] == answer["place"]
    assert f"signature at {place}" in paraph("inspect", cheque).stdout
    assert "unsigned" in paraph("inspect", scanned(tmp_path, "us-cheque", None)).stdout
    saturation = np.asarray(Image.open(plot).convert("HSV"))[:, :, 1]
    assert np.count_nonzero(saturation[len(saturation) * 2 // 3 :] > 100) > 500


def test_the_crop_and_page_of_the_probe_leave_tight_references_whole(tmp_path):
    references = [saved(tmp_path, f"slip-{n}", signed(OWNER, n)) for n in range(5)]
    front, path = filled("us-cheque", OWNER, 5).picture, tmp_path / "cheque.pdf"
    Image.new("RGB", front.size, "white").save(
        path, save_all=True, append_images=[front], dpi=(300, 300)
    )
    whole, cropped = (
        json.loads(paraph("compare", *references, path, "--page", "2", "--json", *crop).stdout)
        for crop in ((), ("--crop", "50%,40%,48%,55%"))
    )
    assert (whole["outcome"], cropped["outcome"]) == ("accept", "accept")
    assert edges(Place(**cropped["place"])) == pytest.approx(edges(Place(**whole["place"])), abs=9)
    assert "--page" in paraph("compare", *references, path).stderr


def test_the_rim_of_a_stamp_goes_and_the_stroke_across_it_stays_whole():
    stroke, rim = np.zeros((2, 400, 700), np.uint8)
    cv2.line(stroke, (40, 300), (660, 120), 1, 4)
    cv2.ellipse(rim, (350, 200), (230, 130), 10, 0, 360, 1, 4)
    kept = without_rims(stroke | rim, px_per_mm=12)
    assert np.count_nonzero(kept > stroke) < 0.05 * rim.sum()
    assert np.count_nonzero(kept & stroke) > 0.97 * stroke.sum()
    assert len(Marks(kept & stroke).area) == 1


def test_a_loop_drawn_by_hand_is_no_rim():
    angle, loop = np.linspace(0, 6.6, 200), np.zeros((400, 700), np.uint8)
    swell = 1 + 0.03 * angle + 0.04 * np.sin(3 * angle)
    points = np.column_stack([350 + 220 * swell * np.cos(angle), 200 + 120 * swell * np.sin(angle)])
    cv2.polylines(loop, [points.astype(np.int32)], False, 1, 4)
    assert np.array_equal(without_rims(loop, px_per_mm=12), loop)


def test_the_networks_give_what_their_pytorch_twins_give(monkeypatch):
    torch = pytest.importorskip("torch")
    from paraph_tools.training.separation import network as twin
    from paraph_tools.training.separation import turns

    torch.manual_seed(0)
    picture = np.random.default_rng(0).random((64, 96, 3), np.float32)
    batch = torch.from_numpy(picture).permute(2, 0, 1)[None]
    finding, turning = twin.build(), turns.build()
    twin.forward(finding, batch)  # so that normalising does something
    weights = twin.exported(finding) | twin.exported(turning)
    weights = {name: array.astype(np.float32) for name, array in weights.items()}
    monkeypatch.setattr(network, "_weights", lambda: weights)
    ours = (*network.read_picture(picture), network.read_turns(picture[..., 0]))
    theirs = (*twin.forward(finding, batch), turns.forward(turning, batch[:, :1]))
    for own, expected in zip(ours, theirs, strict=True):
        assert own == pytest.approx(expected.squeeze().detach().numpy(), abs=1e-3)


@pytest.mark.parametrize("crop", [(), ("--crop", "48%,20%,50%,78%")])
def test_print_that_the_references_share_admits_nobody(shared, crop):
    folder = shared / "cases/printed-form"
    probes = [folder / f"{name}.png" for name in ("owner", "stranger", "unsigned")]
    done = [paraph("compare", *folder.glob("ref-*.png"), probe, *crop) for probe in probes]
    assert [each.returncode for each in done] == [0, 1, 2]
    assert "unsigned" in done[2].stderr


def test_a_canvas_is_accepted_however_it_was_exported(shared):
    folder, matcher = shared / "cases/canvas-images", Matcher()
    references = matcher.prepare([read_specimen(p) for p in folder.glob("ref-*.png")], Scan)
    for name in ("black-transparent.png", "white-on-grey.png", "data-url.txt"):
        assert matcher.decide(references, read_specimen(folder / name)).outcome == "accept"
    with pytest.raises(InputError, match="dark"):
        matcher.decide(references, read_specimen(folder / "all-black.jpg"))
