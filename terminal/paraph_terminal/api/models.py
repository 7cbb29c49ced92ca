"""The bodies of requests and answers. The API's description is generated from them."""

from typing import Annotated, Any, Literal, Self

import msgspec
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from paraph.messages.admin import MAX_REFERENCES
from paraph.messages.client import MAX_REFERENCE_LENGTH, MAX_TIMEOUT_S, Result
from paraph.messages.sales import MAX_KEEP_DAYS, Sale, SaleKind
from paraph.names import plain_text, user_id
from paraph.outcome import Outcome


def _as_id(text: str) -> str:
    user_id(text)
    return text


def _as_reference(text: str) -> str:
    # It becomes part of a URL's path.
    if not text.isprintable() or {".", ".."} & set(text.split("/")):
        raise ValueError("it must be printable, and no part of it `.` or `..`")
    return text


def _as_consent(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return plain_text(" ".join(text.split()), "it")


def _as_shown(text: str) -> str:
    # An override of the writing direction would show another amount than the receipt binds.
    plain_text("".join(text.split()), "it")
    return text


Line = Annotated[str, Field(min_length=1, max_length=MAX_REFERENCE_LENGTH)]
Id = Annotated[Line, AfterValidator(_as_id)]
Consent = Annotated[str, Field(min_length=1, max_length=500), AfterValidator(_as_consent)]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class _SaleFields(_Body):
    kind: SaleKind = "verify"
    """`capture` takes a signature and verifies nobody. `enroll` makes a new profile."""
    id: Id | None = None
    """The person. A capture has none, and the other kinds need one."""
    reference: Annotated[Line, AfterValidator(_as_reference)]
    """Names the sale. Use each once."""
    name: Annotated[Line, AfterValidator(_as_shown)] | None = None
    """Shown in place of the id."""
    detail: Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_as_shown)] | None = (
        None
    )
    """Shown too, such as the amount."""
    consent: Consent | None = None
    """For an enrollment: what the person agrees to by signing."""
    document_sha256: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")] | None = None
    """The hash of the document that is being signed."""
    picture: bool = False
    """Bind a still picture on accept. A capture always has one."""
    keep_days: Annotated[float, Field(gt=0, le=MAX_KEEP_DAYS)] | None = None
    """Keep the pen data of an accept or a capture for so long, for `paraph evidence`."""
    timeout_s: Annotated[float, Field(gt=0, le=MAX_TIMEOUT_S)] | None = None
    """Seconds allowed for the attempt, or for each signature of an enrollment."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        self.sale("")
        return self

    @property
    def _brings_ink(self) -> bool:
        return False

    @property
    def _brings_scans(self) -> bool:
        return False

    def sale(self, usual_consent: str) -> Sale:
        consent = self.consent
        if self.kind == "enroll" and consent is None:
            if self._brings_ink:
                raise ValueError("an enrollment with your own ink needs the `consent` you showed")
            consent = usual_consent
        return Sale(
            self.kind,
            self.reference,
            self.id,
            self.name,
            self.detail,
            consent,
            self.document_sha256 and self.document_sha256.lower(),
            self.picture,
            self.keep_days,
            self.timeout_s,
            self._brings_ink,
            self._brings_scans,
        )


class AttemptRequest(_SaleFields):
    """A request for a signature at the terminal."""


class _OwnInkFields(_SaleFields):
    scan: bool = False
    """The signatures are pictures of paper. They are compared only with enrolled scans."""

    @property
    def _brings_scans(self) -> bool:
        return self.scan


class TicketRequest(_OwnInkFields):
    """The one sale that a ticket is good for."""

    own_ink: bool = False
    """The ticket's holder brings the signatures."""

    @property
    def _brings_ink(self) -> bool:
        return self.own_ink


class OwnInk(_Body):
    """Signatures that the caller has taken."""

    signatures: Annotated[
        list[str | list[Any] | dict[str, Any]], Field(max_length=MAX_REFERENCES)
    ] = []
    """Each is JSON such as signature_pad's `toData()`, the text of a file, or a data URL."""
    page: Annotated[int, Field(ge=1, le=100_000)] | None = None
    """Of a PDF or TIFF that has several."""


class SubmissionRequest(_OwnInkFields, OwnInk):
    """A sale with the caller's own ink: one signature, or 3 to 12 for an enrollment."""

    @property
    def _brings_ink(self) -> bool:
        return True


class SignedReceipt(BaseModel):
    """`signature` is base64 of the Ed25519 signature over the UTF-8 bytes of the JSON `payload`."""

    payload: str
    signature: str


class AttemptReport(BaseModel):
    """Where a sale stands. Only an `ended` one has an `outcome`."""

    id: str | None = None
    reference: str
    state: Literal["open", "ended"]
    outcome: Outcome | None = None
    reason: str | None = None
    message: str | None = None
    tries_left: int | None = None
    retry_after_s: float | None = None
    receipt: SignedReceipt | None = None
    picture_svg: str | None = None

    @classmethod
    def of(cls, sale: Sale, result: Result | None) -> Self:
        state = "ended" if result else "open"
        about = {"id": sale.user, "reference": sale.reference, "state": state}
        return cls.model_validate((msgspec.to_builtins(result) or {}) | about)


class IssuedTicket(BaseModel):
    """Hand this to the page. It must be used within `expires_in_s`."""

    ticket: str
    reference: str
    expires_in_s: int


class Enrollment(BaseModel):
    id: str
    enrolled: bool


class ReceiptKey(BaseModel):
    """Base64 of the verifier's Ed25519 public key."""

    receipt_key: str


class Health(BaseModel):
    ok: bool
    parts: dict[str, bool]


class Refusal(BaseModel):
    """`error` is a short, stable code."""

    error: str
    message: str
