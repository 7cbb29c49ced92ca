"""The `[terminal]` table."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from paraph.errors import InputError
from paraph.messages.base import PadName
from paraph.messages.client import Timeout
from paraph.places import TERMINAL_TOKEN, TLS_CERTIFICATE, TLS_KEY
from paraph.settings.panel import PANEL_KEY, PanelSettings
from paraph.settings.section import Section

MAX_PULSE_S = 30

Name = Annotated[str, Meta(min_length=1)]
Text = Annotated[str, Meta(max_length=200)]
Port = Annotated[int, Meta(ge=1, le=65_535)]
HookEvent = Literal["accept", "lockout", "outage"]

_ORIGIN = re.compile(
    r"(https://([a-z0-9.-]+|\[[0-9a-f:]+\])|http://(127\.0\.0\.1|localhost))(:\d{1,5})?/?",
    re.IGNORECASE,
)


class BadgeSettings(Section, frozen=True):
    """`reader` is the kernel's name for the device, or a path under /dev/input."""

    reader: Name
    list: Name = "badges.csv"


class RelaySettings(Section, frozen=True):
    """`line` is an offset or a line's name. With `active_low`, a low level opens the door."""

    line: Annotated[int, Meta(ge=0, le=65_535)] | Name
    chip: Name = "/dev/gpiochip0"
    active_low: bool = False
    pulse_s: Annotated[float, Meta(ge=0.05, le=MAX_PULSE_S)] = 3.0


class HookSettings(Section, frozen=True):
    command: Annotated[tuple[str, ...], Meta(min_length=1)]
    timeout_s: Annotated[float, Meta(gt=0, le=300)] = 10.0
    events: tuple[HookEvent, ...] = ("accept",)


class TlsSettings(Section, frozen=True):
    address: Name = "0.0.0.0"
    port: Port = 7471


class Texts(Section, frozen=True):
    """All that the signer's page says. Each screen has a heading and a `_hint` below it.

    A text that is left as it is here comes from the translation for `language`, if there is one.
    """

    language: Text = "en"
    place: Text = ""
    idle: Text = "Welcome"
    idle_hint: Text = "You will be asked to sign here."
    idle_badge_hint: Text = "Hold your badge to the reader."
    badge: Text = "Badge {digits}"
    signing: Text = "Please sign on the pad"
    signing_screen: Text = "Please sign here"
    again: Text = "Please sign once more"
    time_left: Text = "{time} left"
    number: Text = "Signature {number} of {total}"
    consent: Annotated[str, Meta(min_length=1, max_length=500)] = (
        "By signing, I agree that my signature and the way I write it are stored to recognise me. "
        "I can have them erased at any time."
    )
    pin: Text = "PIN"
    pin_prompt: Text = "Please type your PIN"
    pin_back: Text = "Sign"
    done: Text = "Done"
    clear: Text = "Clear"
    cancel: Text = "Cancel"
    accept: Text = "Accepted"
    accept_hint: Text = "Thank you."
    captured: Text = "Thank you"
    captured_hint: Text = "We have your signature."
    enrolled: Text = "You are enrolled"
    enrolled_hint: Text = "From now on, one signature is enough."
    refused: Text = "Not enrolled"
    refused_hint: Text = "Nothing was stored. Ask a member of staff."
    asking_panel: Text = "One moment"
    asking_panel_hint: Text = "The door is being asked."
    denied: Text = "No access"
    denied_hint: Text = "We know it is you, but this door is not open to you now."
    sent: Text = "Accepted"
    sent_hint: Text = "Try the door. If it stays shut, ask a member of staff."
    no_panel: Text = "The door does not answer"
    no_panel_hint: Text = "Ask a member of staff."
    reject: Text = "Not accepted"
    reject_hint: Text = "Start again, and sign as you usually do."
    tries_left: Text = "Tries left: {count}"
    tries_left_one: Text = "One try left"
    delayed: Text = "Too many tries"
    delayed_hint: Text = "Wait, then start again. Staff can unlock you sooner."
    busy: Text = "This pad needs a short rest"
    busy_hint: Text = "It has been used too often. You are not locked out."
    retry_in: Text = "Try again in {time}"
    locked: Text = "Locked"
    locked_hint: Text = "Ask a member of staff to unlock you."
    timeout: Text = "Time ran out"
    timeout_hint: Text = "Start again when you are ready."
    unfinished: Text = "Time ran out while you signed"
    unfinished_hint: Text = "Start again when you are ready."
    cancelled: Text = "Cancelled"
    cancelled_hint: Text = "Start again when you are ready."
    error: Text = "Something went wrong"
    error_hint: Text = "The fault is ours. Try again, or ask a member of staff."
    no_pad: Text = "The pad is unplugged"
    no_pad_hint: Text = "Check its cable, or ask a member of staff."
    no_badges: Text = "Badges do not work just now"
    no_badges_hint: Text = "Ask a member of staff."
    offline: Text = "Out of service"
    offline_hint: Text = "Reconnecting. If this stays, ask a member of staff."


class TerminalSettings(Section, frozen=True):
    pad: PadName | None = None
    port: Port = 7470
    origins: tuple[str, ...] = ()
    tls: TlsSettings | None = None
    timeout_s: Timeout | None = None
    outcome_s: Annotated[float, Meta(gt=0, le=600)] = 5.0
    badge: BadgeSettings | None = None
    relay: RelaySettings | None = None
    hook: HookSettings | None = None
    panel: PanelSettings | None = None
    texts: Texts = Texts()

    def __post_init__(self) -> None:
        for origin in self.origins:
            if not _ORIGIN.fullmatch(origin):
                raise InputError(
                    f"{origin!r} is no allowed origin; write https://HOST or https://HOST:PORT, "
                    "with no path and no *. Only 127.0.0.1 and localhost may use http"
                )
        if self.panel and self.relay:
            raise InputError("a relay would open the door whatever the panel says; remove one")
        if self.panel and not self.badge:
            raise InputError("a panel is told of badges, so [terminal.badge] is needed too")

    def secrets(self) -> list[str]:
        """The private files beside the settings that the terminal reads."""
        tls = [TLS_CERTIFICATE, TLS_KEY] if self.tls else []
        return [TERMINAL_TOKEN, *tls, *([PANEL_KEY] if self.panel else [])]
