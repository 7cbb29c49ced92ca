"""The client role as a terminal uses it: for badges, and on behalf of tills."""

from paraph.client import Answer, AsyncClient, OnEvent
from paraph.messages.base import Message
from paraph.messages.client import Claim, Result, TypedPin
from paraph.messages.sales import StartSale, ToTerminal


class TerminalClient(AsyncClient):
    _incoming = ToTerminal

    async def attempt(self, request: Claim | StartSale, on_event: OnEvent | None = None) -> Result:
        return await self._outcome(request, on_event)

    def type_pin(self, digits: str) -> None:
        self._channel.interject(TypedPin(digits))

    async def ask(self, request: Message, kind: type[Answer]) -> Answer:
        return await self._ask(request, kind)
