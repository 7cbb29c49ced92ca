"""The OpenAPI description. Its schemas come from the types that the API itself uses."""

from typing import Any

import msgspec

from paraph.messages.client import MAX_TIMEOUT_S
from paraph_terminal.transactions import AttemptReport, AttemptRequest

Json = dict[str, Any]

_TEXT = {"type": "string"}
_REFERENCE = {"name": "reference", "in": "path", "required": True, "schema": _TEXT}
_WAIT = {
    "name": "wait",
    "in": "query",
    "description": "Hold the answer for up to this many seconds, until the attempt has ended.",
    "schema": {"type": "number", "minimum": 0, "maximum": MAX_TIMEOUT_S, "default": 0},
}
_REFUSALS = {
    400: "bad-request: the message names the field",
    401: "unauthorized: the token is missing or wrong",
    403: "wrong-host or wrong-origin",
    404: "unknown-reference",
    408: "too-slow: the body did not arrive",
    409: "busy: another attempt is open",
    413: "too-large",
    422: "reference-reused: it belongs to a different request",
    429: "too-many-waiters",
    503: "fault: no verifier answers",
}


def _object(**properties: object) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}


_SCHEMAS = {
    "Problem": _object(error=_TEXT, message=_TEXT),
    "ReceiptKey": _object(receipt_key=_TEXT),
    "Health": _object(
        ok={"type": "boolean"},
        parts={"type": "object", "additionalProperties": {"type": "boolean"}},
    ),
}


def _carrying(schema: str, description: str) -> Json:
    content = {"application/json": {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    return {"description": description, "content": content}


def _operation(name: str, summary: str, answers: Json, *refusals: int, **more: object) -> Json:
    problems = {str(n): _carrying("Problem", _REFUSALS[n]) for n in sorted((401, 403, *refusals))}
    return {"operationId": name, "summary": summary, **more, "responses": answers | problems}


def _attempt_paths() -> Json:
    report = {"200": _carrying("AttemptReport", "The attempt as it stands")}
    start = _operation(
        "startAttempt",
        "Ask a person to sign. Repeating the request starts no second attempt.",
        report | {"201": _carrying("AttemptReport", "A new attempt")},
        *(400, 408, 409, 413, 422, 429),
        parameters=[_WAIT],
        requestBody=_carrying("AttemptRequest", "Who signs, and for what") | {"required": True},
    )
    show = _operation(
        "getAttempt", "Read an attempt, or wait for it.", report, 400, 404, 429, parameters=[_WAIT]
    )
    cancel = _operation(
        "cancelAttempt", "Cancel. A signature that has arrived is still judged.", report, 404
    )
    return {
        "/v1/attempts": {"post": start},
        "/v1/attempts/{reference}": {"parameters": [_REFERENCE], "get": show, "delete": cancel},
    }


def _other_paths() -> Json:
    key = {"200": _carrying("ReceiptKey", "The Ed25519 public key, in base64")}
    health = {"200": _carrying("Health", "All works"), "503": _carrying("Health", "A part is down")}
    metrics = {"200": {"description": "Text format", "content": {"text/plain": {"schema": _TEXT}}}}
    return {
        "/v1/receipt-key": {"get": _operation("getReceiptKey", "The verifier's key.", key, 503)},
        "/health": {"get": _operation("getHealth", "Whether each part works.", health)},
        "/metrics": {"get": _operation("getMetrics", "Prometheus metrics.", metrics)},
    }


def describe() -> Json:
    _, schemas = msgspec.json.schema_components(
        [AttemptRequest, AttemptReport], ref_template="#/components/schemas/{name}"
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "Paraph terminal", "version": "1"},
        "servers": [
            {"url": "http://127.0.0.1:{port}", "variables": {"port": {"default": "7470"}}},
        ],
        "security": [{"token": []}],
        "paths": _attempt_paths() | _other_paths(),
        "components": {
            "schemas": schemas | _SCHEMAS,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }
