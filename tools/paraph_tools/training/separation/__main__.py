"""python -m paraph_tools.training.separation SVC2004 OUTPUT.npz"""

import argparse
from pathlib import Path

import numpy as np
import torch

from paraph.formats import read_signature
from paraph_tools.synthetic import Writer
from paraph_tools.training.separation import handwriting, network, printing
from paraph_tools.training.separation.examples import Layers

# Debian's packages of these names. The benchmark prints its pages in other fonts.
FONTS = ("dejavu", "liberation", "freefont", "urw-base35", "roboto", "open-sans", "ocr-a")
FONTS_OF_OTHER_SCRIPTS = ("lohit-devanagari", "lohit-tamil", "Gargi", "wqy")
HERSHEY = ("scripts", "cursive", "futural")  # joined-up first, block letters last
SHARED = Path("/usr/share")


def gather_layers(corpus: Path, random: np.random.Generator) -> Layers:
    fonts = [
        path
        for family in (*FONTS, *FONTS_OF_OTHER_SCRIPTS)
        for path in sorted(SHARED.glob(f"fonts/*type/{family}/**/*.[ot]t[fc]"))
    ]
    lines = printing.lines_of_type(fonts, random)
    signatures = [read_signature(path) for path in sorted(corpus.rglob("U*S*[27].TXT"))]
    signatures += [Writer(seed).genuine() for seed in range(1000, 1080)]
    tracks = [handwriting.track_of(signature) for signature in signatures]
    letters = [handwriting.read_hershey(SHARED / f"hershey-fonts/{name}.jhf") for name in HERSHEY]
    return Layers(
        [printing.print_sheet(lines, random) for _ in range(700)],
        [printing.pattern_sheet(lines, random) for _ in range(150)],
        [handwriting.draw_signature(tracks, letters, random) for _ in range(3000)],
        [handwriting.draw_entry(tracks, letters, random) for _ in range(2000)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", type=int, default=24_000)
    arguments = parser.parse_args()
    random = np.random.default_rng(0)
    torch.manual_seed(0)
    sources, layers = gather_layers(arguments.corpus, random), network.build()
    network.train(layers, lambda: sources.example(random), arguments.steps, network.PEAK_RATE)
    np.savez_compressed(arguments.output, allow_pickle=False, **network.exported(layers))


if __name__ == "__main__":
    main()
