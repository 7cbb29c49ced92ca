"""The verifier service: its parts, its sockets and its timers."""

import asyncio
import logging
import os
import signal
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

import zmq
import zmq.asyncio

from paraph.errors import Fault
from paraph.messages import admin as m
from paraph.messages.base import Message, Refusal, Role
from paraph.messages.client import Claim, GetStatus, Status
from paraph.messages.doors import GetReport, ListDoors, RetireDoor
from paraph.messages.pad import Pads
from paraph.messages.people import ChangePerson, ImportPeople, SetPin
from paraph.places import Places
from paraph.service import Watchdog, notify
from paraph.settings.site import tcp_endpoint
from paraph.settings.verifier import VerifierSettings
from paraph_verifier.file_judge import FileJudge
from paraph_verifier.fleet import Fleet
from paraph_verifier.inquiries import Inquiries
from paraph_verifier.judge import Judge
from paraph_verifier.keyring import Keyring
from paraph_verifier.matching.matcher import Matcher
from paraph_verifier.registrar import Registrar
from paraph_verifier.retention import tidy
from paraph_verifier.roster import Roster
from paraph_verifier.sale_judge import SaleJudge
from paraph_verifier.service.door_watch import DoorWatch
from paraph_verifier.service.enrollments import Enrollments
from paraph_verifier.service.gate import Gate
from paraph_verifier.service.listener import Listener, Peer
from paraph_verifier.service.pads import ConnectedPads
from paraph_verifier.service.requests import Handler, Requests
from paraph_verifier.service.selling import Selling
from paraph_verifier.service.session import Caller, Session
from paraph_verifier.service.verifying import Verifying
from paraph_verifier.service.workers import Workers
from paraph_verifier.staff import Staff
from paraph_verifier.store.door_counts import DoorCounts
from paraph_verifier.store.people import REFERENCES
from paraph_verifier.store.store import Store
from paraph_verifier.till_admin import TillAdmin
from paraph_verifier.tills import Tills

log = logging.getLogger(__name__)

BEAT_S = 0.5
FORGET_S = 60.0  # decrypted references stay in memory no longer
TIDY_S = 60.0
# A verifier that joins a site takes the store's clock from the last write, so keep that recent.
SHARED_TIDY_S = 2.0
SHARED_WATCH_S = 4.0  # how often a verifier tells the others which doors it sees


class Server:
    def __init__(
        self, places: Places, settings: VerifierSettings, store: Store, matcher: Matcher
    ) -> None:
        self._places = places
        self._settings = settings
        self._store = store
        self._version = version("paraph")
        self._workers = Workers(settings.answer_within_s, self._stop)
        self._pads = ConnectedPads(settings.answer_within_s)
        self._judge = Judge(store, matcher, settings)
        self._keyring = Keyring(store)
        self._file_judge = file_judge = FileJudge(store, self._judge, settings)
        counts = DoorCounts()
        self._inquiries = Inquiries(store, settings, counts)
        fleet = Fleet(store, f"{os.uname().nodename} {places.state} {settings.listen}", counts)
        self._watch = DoorWatch(fleet, self._pads, self._workers)
        self._verifying = Verifying(self._judge, file_judge, self._pads, self._workers, settings)
        self._requests = Requests(self._handlers(matcher), self._workers)
        self._stopped = asyncio.Event()
        self._has_requests = asyncio.Event()
        self._fault: Fault | None = None

    def _handlers(self, matcher: Matcher) -> dict[type[Message], Handler]:
        registrar = Registrar(self._store, matcher, self._settings)
        enrollments = Enrollments(registrar, self._pads, self._workers, self._settings)
        till_admin = TillAdmin(self._store, self._judge.recorder.public_key)
        selling = Selling(
            Tills(self._store),
            SaleJudge(self._store, self._judge, registrar),
            self._file_judge,
            self._verifying,
            enrollments,
            self._workers,
            self._settings,
        )
        roster = Roster(self._store, self._settings, self._forget_erased)
        staff = Staff(self._store, self._settings)
        in_the_store: dict[type[Message], Callable[[Any, str], Message]] = {
            m.ListUsers: roster.list_users,
            m.ShowUser: roster.show,
            m.FindPeople: self._inquiries.find_people,
            m.ReadHistory: self._inquiries.read_history,
            GetReport: self._inquiries.report,
            ChangePerson: staff.change,
            SetPin: staff.set_pin,
            ImportPeople: staff.import_people,
            m.Unlock: roster.unlock,
            m.SetExpiry: roster.set_expiry,
            m.CheckDate: roster.check_date,
            m.Export: roster.export,
            m.Erase: roster.erase,
            m.ReadAudit: roster.read_audit,
            m.CheckAudit: roster.check_audit,
            m.ListReviews: roster.list_reviews,
            m.ShowReview: roster.show_review,
            m.CloseReview: roster.close_review,
            m.IssueKey: self._keyring.issue,
            m.RevokeKey: self._keyring.revoke,
            m.ListKeys: self._keyring.listed,
            m.AddTill: till_admin.add,
            m.RevokeTill: till_admin.revoke,
            m.ListTills: till_admin.listed,
            m.ShowSale: till_admin.show_sale,
            m.EraseSale: till_admin.erase_sale,
        }
        return {
            GetStatus: self._status,
            Claim: self._verifying.claim,
            m.Submit: self._verifying.submit,
            m.Enroll: enrollments.enroll,
            ListDoors: self._watch.list_doors,
            RetireDoor: self._watch.retire,
            m.Capture: enrollments.capture,
            **selling.handlers(),
            **{kind: partial(self._in_a_thread, work) for kind, work in in_the_store.items()},
        }

    def _forget_erased(self) -> None:
        self._judge.profiles.forget()
        self._inquiries.keep_up()

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        context = zmq.asyncio.Context()
        try:
            self._listen(context)
            for timer in (self._beat(), self._tidy(), self._forget(), _feed_watchdog()):
                self._workers.spawn(timer)
            period_s = SHARED_WATCH_S if self._settings.database else TIDY_S
            self._workers.spawn(self._watch.run(period_s))
            notify("READY=1")
            log.info("ready; the store is %s", self._store.database.name)
            await self._stopped.wait()
            notify("STOPPING=1")
        finally:
            self._workers.finish()
            context.destroy(linger=100)
        if self._fault:
            raise self._fault

    def _stop(self, fault: Fault | None = None) -> None:
        """A key that was rotated under us ends the process: systemd restarts it with the new."""
        self._fault = self._fault or fault
        self._stopped.set()

    def _listen(self, context: zmq.asyncio.Context) -> None:
        if address := self._settings.listen:
            gate = Gate(context, self._keyring, self._workers, self._hear, self._turn_away)
            for role in Role:
                listener = Listener(context, role, gate.deliver, self._keyring.secret_key)
                endpoint = tcp_endpoint(address, role)
                listener.socket.ipv6 = "[" in endpoint
                self._open(listener, endpoint)
        for role in Role:
            path = self._places.socket(role)
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._open(Listener(context, role, self._hear), self._places.endpoint(role))
            path.chmod(0o660)

    def _hear(self, peer: Peer, message: Message, key: m.KeyInfo | None = None) -> None:
        caller = Caller.of(peer, key)
        if peer.listener.role is Role.PAD:
            self._pads.hear(peer, message, caller.own_pad)
            if isinstance(message, Pads):
                self._watch.hear(peer, message, caller.own_pad)
        else:
            self._requests.hear(caller, message)
            self._has_requests.set()

    def _turn_away(self, peer: Peer, refusal: Refusal) -> None:
        if peer.listener.role is Role.PAD:
            peer.send(refusal)
            self._pads.turn_away(peer, refusal)
        else:
            self._requests.turn_away(peer, refusal)

    async def _in_a_thread(
        self, work: Callable[[Any, str], Message], session: Session, request: Message
    ) -> Message:
        return await self._workers.run_admin(work, request, session.caller.actor)

    async def _status(self, session: Session, request: GetStatus) -> Status:
        is_admin = session.caller.peer.listener.role is Role.ADMIN

        def read_store() -> int | None:
            # A store that is full or locked can still be read, so after a fault we write.
            has_failed = self._workers.store_has_failed
            with self._store.writing() if has_failed else self._store.reading() as transaction:
                users = transaction.count(REFERENCES) if is_admin else None
            if has_failed:
                self._workers.store_has_failed = False
            return users

        users = await self._workers.run_door(read_store)
        pads = tuple(self._pads.connected(session.caller.own_pad))
        method, strictness = self._settings.method or "default", self._settings.strictness
        return Status(
            self._version, pads, self._judge.recorder.public_key, method, strictness, users
        )

    async def _beat(self) -> None:
        while await self._has_requests.wait():
            await asyncio.sleep(BEAT_S)
            self._requests.beat()
            self._pads.beat()
            if not (self._requests or self._pads.are_held):
                self._has_requests.clear()

    async def _tidy(self) -> None:
        while True:
            try:
                await self._workers.run_admin(tidy, self._store, self._settings)
                await self._workers.run_admin(self._inquiries.keep_up)
            except Fault as fault:
                log.error("%s", fault)
                self._workers.store_has_failed = True
            except Exception:
                log.exception("expired records could not be erased")
            await asyncio.sleep(SHARED_TIDY_S if self._settings.database else TIDY_S)

    async def _forget(self) -> None:
        while True:
            await asyncio.sleep(FORGET_S)
            self._judge.profiles.forget()
            self._verifying.rate_limit.forget_idle()

    def _open(self, listener: Listener, endpoint: str) -> None:
        try:
            listener.socket.bind(endpoint)
        except zmq.ZMQError as error:
            raise Fault(f"cannot listen on {endpoint}: {zmq.strerror(error.errno or 0)}") from None
        self._workers.spawn(listener.serve())


async def _feed_watchdog() -> None:
    watchdog = Watchdog()
    while watchdog.due != float("inf"):
        watchdog.feed()
        await asyncio.sleep(watchdog.due - asyncio.get_running_loop().time())
