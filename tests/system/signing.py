"""A synthetic person, whose signatures are never the same twice, in either boot."""

from pathlib import Path

from paraph.messages.client import Prompt
from paraph_tools.synthetic import Writer

ALICE = "alice"
TRIES = 3  # a host that stalls the guest can cut a signature in two
WRITER = Writer(1)
_COUNT = Path("/mnt/out/signatures")


def genuine():
    number = int(_COUNT.read_text()) if _COUNT.exists() else 0
    _COUNT.write_text(str(number + 1))
    return WRITER.genuine(number)


def forgery():
    return Writer(2).genuine(0)


def at_each_prompt(action):
    """An `on_event` for a client."""
    return lambda event: isinstance(event, Prompt) and action()


def outcome_of(client, pen, signature=None):
    sign = at_each_prompt(lambda: pen.write(signature or genuine()))
    for _ in range(1 if signature else TRIES):
        result = client.verify(ALICE, pad=pen.name, timeout_s=120, on_event=sign)
        if result.reason != "mismatch":
            break
    return result.outcome if result.accepted else (result.outcome, result.reason)


def type_command_and_sign(process, pen, signature=genuine):
    """Sign whenever a command asks for it on its standard error."""
    said = ""
    for line in process.stderr:
        said += line
        if line.startswith(("Sign on", "Scribble on")):
            pen.write(signature())
    return process.wait(), process.stdout.read(), said
