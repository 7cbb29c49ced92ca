"""Schemathesis against the served description, on a real terminal and verifier."""

import subprocess
import sys

from tests.peers import stranger
from tests.terminal.rig import VERIFIER, Door

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance,response_headers_conformance,ignored_auth"
)


def test_no_answer_is_a_server_error_or_outside_the_schema(verifier, pad, tmp_path):
    for _ in range(10_000):  # so that no request has to wait
        pad.signatures.put(stranger())
    with Door(verifier, others=VERIFIER) as door:
        # A till's key opens no monitoring, and the token neither enrolls nor submits.
        for key in (door.till("fuzzer")["Authorization"], f"Bearer {door.keys.api}"):
            command = [sys.executable, "-m", "schemathesis.cli", "run", f"{door.url}/openapi.json"]
            command += ["--header", f"Authorization: {key}", "--checks", CHECKS]
            command += ["--seed", "1", "--max-examples", "20", "--generation-database", "none"]
            run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert run.returncode == 0, run.stdout[-6000:] + run.stderr
            assert "Tested: 13" in run.stdout
