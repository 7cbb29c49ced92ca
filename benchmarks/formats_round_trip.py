"""Whether a corpus's signatures keep their outcome when they go through each format and back."""

import argparse
from collections import Counter
from pathlib import Path

from paraph.formats import decode_signature, encode_signature, read_signature
from paraph.signature import Signature
from paraph_tools.evaluation.corpora import find_writers
from paraph_verifier.matching.matcher import Matcher

FORMATS = ("paraph", "iso", "inkml", "signature-pad", "csv")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--method")
    options = parser.parse_args()
    matcher, trials, changed, worst = Matcher(options.method), 0, Counter(), Counter()
    for writer in find_writers(*options.corpora):
        signatures = [read_signature(sample.path) for sample in writer.genuine + writer.forgeries]
        references = matcher.prepare(signatures[:5], Signature)
        for probe in signatures[5:]:
            trials += 1
            before = matcher.decide(references, probe)
            for name in FORMATS:
                back = decode_signature(encode_signature(probe, name), name)
                after = matcher.decide(references, back)
                changed[name] += after.outcome != before.outcome
                worst[name] = max(worst[name], abs(after.score - before.score))
    for name in FORMATS:
        print(f"{name:15}{changed[name]} of {trials} changed; scores moved by {worst[name]:.1g}")


if __name__ == "__main__":
    main()
