"""The entry point. Only the subcommand that is called gets imported, so that each starts fast."""

import io
import os
import sys
from importlib import import_module

from paraph.errors import Fault, InputError

EXIT_REFUSED = 1
EXIT_BAD_INPUT = 2
EXIT_FAULT = 3

# Each name is a module in `commands`, whose `app` is a `typer.Typer`.
COMMANDS = {
    "Try it": {"demo": "Run the whole story with real processes and a simulated pad"},
    "Services": {
        "serve": "Run the verifier",
        "capture": "Run the capture daemon",
        "terminal": "Run the signer's page, HTTP API, badge reader and relay",
        "desk": "Run the admin's page: enrollment, people, doors and reports",
    },
    "People": {
        "enroll": "Enroll a person from the pad or from files",
        "verify": "Verify a person's signature from the pad or from a file",
        "users": "Import, list, change, unlock, export or erase people",
        "report": "Count a month's attempts by door or by person",
    },
    "Technicians": {
        "status": "Show whether the verifier answers, and every door",
        "doors": "List the doors, or retire one",
        "devices": "List the pads that are seen, and why one is unusable",
        "doctor": "Check this machine and say how to mend it",
        "record": "Save a signature or a pad's raw events",
        "install": "Set up, upgrade or undo the systemd services",
    },
    "Operators": {
        "audit": "Show, export or verify the audit trail",
        "backup": "Copy the store to a file, while it runs",
        "restore": "Mend or rebuild the store from a backup",
        "keys": "Rotate the store key; issue and revoke keys for remote doors",
        "date": "Show whether the verifier's date is in doubt, or confirm it",
        "receipt": "Check a receipt against the verifier's public key",
        "tills": "Add, list and revoke the keys of tills",
        "evidence": "Write one page about a sale, for a dispute",
    },
    "Files": {
        "compare": "Score a signature against reference files",
        "inspect": "Describe a signature file or a device recording",
        "convert": "Write a signature in another format",
    },
    "Corpora": {
        "evaluate": "Measure error rates on a corpus",
        "train": "Fit a model on a corpus",
    },
}


def overview() -> str:
    lines = ["Usage: paraph COMMAND [ARGS]...", "", "Handwritten-signature verification."]
    for heading, commands in COMMANDS.items():
        lines += ["", f"{heading}:", *(f"  {name:10}{text}" for name, text in commands.items())]
    return "\n".join([*lines, "", "`paraph COMMAND --help` says more; `--version` the version."])


def run(arguments: list[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h", "help"):
        print(overview())
    elif name == "--version":
        print("paraph", import_module("importlib.metadata").version("paraph"))
    elif any(name in commands for commands in COMMANDS.values()):
        import_module(f"paraph_cli.commands.{name}").app(arguments[1:], prog_name=f"paraph {name}")
    else:
        raise InputError(f"there is no command {name!r}; `paraph --help` lists them")


def main() -> None:
    # Our matrices are small: a pool of BLAS threads costs more than it gains.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        run(sys.argv[1:])
    except InputError as error:
        _leave(EXIT_BAD_INPUT, str(error))
    except Fault as error:
        _leave(EXIT_FAULT, str(error))
    except OSError as error:
        _leave(EXIT_FAULT, f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception:
        # Python's own status for a crash is 1, which would read as a decision.
        import_module("traceback").print_exc()
        _leave(EXIT_FAULT, "this is a fault in Paraph; please report it with the lines above")


def _leave(status: int, message: str) -> None:
    print(f"paraph: {message}", file=sys.stderr)
    sys.exit(status)
