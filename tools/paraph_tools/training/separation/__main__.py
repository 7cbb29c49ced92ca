"""python -m paraph_tools.training.separation SVC2004 OUTPUT.npz"""

import argparse
from pathlib import Path

import numpy as np
import torch

from paraph.formats import read_signature
from paraph_tools.synthetic import Writer
from paraph_tools.training.separation import handwriting, network, printing, turns
from paraph_tools.training.separation.examples import Layers
from paraph_verifier.matching.scans.lighting import Grey

# Debian's packages of these names. The benchmark prints its pages in other fonts.
FONTS = ("dejavu", "liberation", "freefont", "urw-base35", "roboto", "open-sans", "ocr-a")
MORE_FONTS = ("comfortaa", "jura", "karla", "cmu", "andika", "league-spartan", "oxygen", "adf")
FONTS_OF_OTHER_SCRIPTS = ("lohit-devanagari", "lohit-tamil", "Gargi", "wqy")
HERSHEY = ("scripts", "cursive", "futural")  # joined-up first, block letters last
SHARED = Path("/usr/share")


def gather_lines(random: np.random.Generator) -> list[Grey]:
    fonts = [
        path
        for family in (*FONTS, *MORE_FONTS, *FONTS_OF_OTHER_SCRIPTS)
        for path in sorted(SHARED.glob(f"fonts/*type/{family}/**/*.[ot]t[fc]"))
    ]
    return printing.lines_of_type(fonts, random)


def gather_layers(corpus: Path, lines: list[Grey], random: np.random.Generator) -> Layers:
    signatures = [read_signature(path) for path in sorted(corpus.rglob("U*S*[2579].TXT"))]
    signatures += [Writer(seed).genuine() for seed in range(1000, 1080)]
    tracks = [handwriting.track_of(signature) for signature in signatures]
    letters = [handwriting.read_hershey(SHARED / f"hershey-fonts/{name}.jhf") for name in HERSHEY]
    return Layers(
        [printing.print_sheet(lines, random) for _ in range(900)],
        [printing.pattern_sheet(lines, random) for _ in range(300)],
        [printing.stamp_sheet(lines, random) for _ in range(600)],
        [handwriting.draw_signature(tracks, letters, random) for _ in range(6000)],
        [handwriting.draw_entry(tracks, letters, random) for _ in range(3000)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=40_000)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    lines = gather_lines(random)
    sources, layers = gather_layers(arguments.corpus, lines, random), network.build()
    network.train(layers, sources, network.schedule(arguments.steps), random)
    turning = turns.build()
    scraps = turns.gather_scraps(sources, lines, random)
    turns.train(turning, scraps, network.schedule(arguments.steps // 8), random)
    weights = {**network.exported(layers), **network.exported(turning)}
    np.savez_compressed(arguments.output, allow_pickle=False, **weights)


if __name__ == "__main__":
    main()
