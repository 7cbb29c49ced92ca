"""The whole story on real processes, in a folder that is thrown away afterwards."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.padding import Padding
from rich.text import Text

from paraph.client import OnEvent
from paraph.errors import Fault
from paraph.formats.sketch import sketch
from paraph.messages.admin import DEFAULT_REFERENCES
from paraph.messages.client import Event, Prompt
from paraph.outcome import Outcome
from paraph.signature import Signature
from paraph_tools.simulated.sandbox import Sandbox
from paraph_tools.synthetic import Writer

USER = "ada"
SEED = 5
# These writers lift the pen only briefly, so the story need not wait as long as for a person.
SETTINGS = "[capture]\npause_s = 0.9"
INTRODUCTION = """\
The verifier and the capture daemon run as real processes, in a temporary folder. The pad is \
simulated: a pseudo-terminal that speaks a Wacom tablet's serial protocol. The signatures are \
synthetic, drawn from a sigma-lognormal model, so they show how Paraph works and say nothing of \
its accuracy."""


def tell_story(home: Path, console: Console) -> None:
    """Raises `Fault` if any attempt ends otherwise than it should."""
    console.print("[bold]Paraph demo[/]", INTRODUCTION, sep="\n")
    console.print("\nStarting the services. A first start compiles the matcher and takes longer.")
    writer = Writer(SEED)
    own = writer.genuine(100)
    with Sandbox(home, SETTINGS) as sandbox:
        story = _Story(sandbox, console)
        story.enroll(writer)
        story.attempt("2. Ada comes back and signs", Outcome.ACCEPT, own, writer.genuine(101))
        story.attempt(
            "3. A forger copies the shape, slowly",
            Outcome.REJECT,
            writer.forgery(0),
            writer.forgery(1),
        )
        story.attempt("4. A machine replays Ada's accepted signature", Outcome.REJECT, own)
        story.audit()
    console.print("\nEvery outcome was as it should be. Nothing was kept.")
    console.print("Next: `make demo-web`, or `paraph demo --web` once installed, lets you sign.")


class _Story:
    def __init__(self, sandbox: Sandbox, console: Console) -> None:
        self._sandbox, self._console = sandbox, console
        self._client, self._admin = sandbox.client(), sandbox.admin()

    def enroll(self, writer: Writer) -> None:
        self._console.print(f"\n[bold]1. Ada enrolls, by signing {DEFAULT_REFERENCES} times")
        # Spares, since enrollment may ask for a signature again.
        signatures = [writer.genuine(number) for number in range(2 * DEFAULT_REFERENCES)]
        with self._signing(*signatures) as on_event:
            user = self._admin.enroll(USER, consent="a synthetic writer", on_event=on_event)
        self._console.print(f"   [green]enrolled[/] with {user.pen_references} references")

    def attempt(self, title: str, expected: Outcome, *signatures: Signature) -> None:
        self._console.print(f"\n[bold]{title}")
        with self._signing(*signatures) as on_event:
            result = self._client.verify(USER, on_event=on_event)
        if result.outcome is not expected:
            why = f" ({result.message or result.reason})" if result.reason else ""
            raise Fault(f"the outcome was {result.outcome}{why}, but should have been {expected}")
        colour = "green" if result.accepted else "red"
        self._console.print(
            f"   [{colour}]{result.outcome}[/], written in {signatures[0].duration_s:.1f} s"
        )

    def audit(self) -> None:
        self._console.print("\n[bold]5. The audit trail: only an admin sees reasons and scores")
        for record in self._admin.audit(user=USER):
            score = "" if record.score is None else f"score {record.score:+.1f}"
            words = (record.action, record.outcome or "", record.reason or "", score)
            self._console.print("   " + "".join(f"{word:10}" for word in words).rstrip())

    @contextmanager
    def _signing(self, *signatures: Signature) -> Iterator[OnEvent]:
        play = self._sandbox.signing(*signatures)
        with Live(console=self._console, refresh_per_second=12) as live:
            show = _ink_view(live)

            def on_event(event: Event) -> None:
                play(event)
                show(event)

            yield on_event
            self._sandbox.finish_signing()
        if not self._console.is_terminal:
            self._console.line()


def _ink_view(live: Live) -> Callable[[Event], None]:
    """Draws the live ink that comes back from the verifier."""
    strokes: list[list[complex]] = []
    caption = ""

    def show(event: Event) -> None:
        nonlocal caption
        if isinstance(event, Prompt):
            strokes.clear()
            caption = f"signature {event.number} of {event.total}\n" if event.total > 1 else ""
        else:
            for x, y, starts_stroke in event.points:
                if starts_stroke or not strokes:
                    strokes.append([])
                strokes[-1].append(complex(x, y))
        ink = sketch(strokes, rows=7) if live.console.encoding.startswith("utf") else ""
        live.update(Padding(Text(caption + ink), (0, 3), expand=False))

    return show
