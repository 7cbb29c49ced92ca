"""The OSDP reader against libosdp's own control panel."""

import asyncio
import time
from contextlib import asynccontextmanager

import msgspec
import osdp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from osdp import LEDColor, commands

from paraph.errors import Fault, InputError
from paraph.settings.panel import PanelSettings
from paraph_terminal import panel as panel_module
from paraph_terminal.cards import card_of
from paraph_terminal.panel import Panel, PanelVerdict, read_panel_key
from tests.access_panel import ADDRESS, KEY, AccessPanel, flash, write_key

CARD_1_1 = "1" + "00000001" + "0000000000000001" + "0"


def bits(badge, kind, **settings):
    card = card_of(badge, PanelSettings("port", kind, **settings))
    return card and f"{card.value:0{card.bits}b}"


def test_a_badge_becomes_the_bits_of_its_card():
    assert bits("0001", "h10301", facility=1) == bits("65537", "h10301") == CARD_1_1
    assert bits("01:00:01", "h10301", digits="hexadecimal") == CARD_1_1
    assert bits("1", "h10306", facility=3) == f"0{3:016b}{1:016b}0"
    assert bits("04a2ff01", "raw-32", digits="hexadecimal") == f"{0x04A2FF01:032b}"
    assert card_of("65537", PanelSettings("port", "h10301")).data == bytes.fromhex("80800080")


def test_a_badge_that_does_not_fit_is_never_cut_short():
    assert bits("65536", "h10301", facility=1) is None
    assert bits(str(2**24), "h10301") is None
    assert bits("4A2", "h10301") is None
    assert bits("٣", "h10301") is None


@given(st.integers(0, 2**32 - 1))
def test_every_parity_bit_covers_its_places(number):
    def ones(card, places):
        return sum(int(card[place - 1]) for place in places) % 2

    card = bits(str(number), "corporate-1000")
    assert int(card[2:34], 2) == number
    assert ones(card, [2, *(place for place in range(3, 35) if place % 3 != 2)]) == 0
    assert ones(card, [35, *(place for place in range(2, 34) if place % 3 != 1)]) == 1
    assert ones(card, range(1, 36)) == 1
    card = bits(str(number * 8), "h10302")
    assert int(card[1:36], 2) == number * 8
    assert (ones(card, range(1, 20)), ones(card, range(19, 38))) == (0, 1)


@pytest.mark.parametrize(("kind", "cause"), [("h10301", "at most 255"), ("raw-32", "has no fac")])
def test_a_facility_code_must_fit_the_format(kind, cause):
    with pytest.raises((InputError, msgspec.ValidationError), match=cause):
        msgspec.convert({"port": "p", "format": kind, "facility": 256}, PanelSettings)


def test_the_key_must_be_there_private_and_not_the_published_one(tmp_path):
    with pytest.raises(Fault, match="32 hexadecimal digits"):
        read_panel_key(tmp_path / "panel.key")
    with pytest.raises(Fault, match="not a panel key"):
        read_panel_key(write_key(tmp_path, KEY[:8]))
    with pytest.raises(Fault, match="could guess"):
        read_panel_key(write_key(tmp_path, b"0123456789:;<=>?"))
    path = write_key(tmp_path)
    assert read_panel_key(path) == KEY
    path.chmod(0o644)
    with pytest.raises(Fault, match="chmod 600"):
        read_panel_key(path)


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.01)


@asynccontextmanager
async def wired(folder, key=KEY, verdict_s=20.0):
    far = AccessPanel(folder, key)
    settings = PanelSettings(str(far.port), "h10301", facility=1, verdict_s=verdict_s)
    async with Panel(settings, write_key(folder)) as reader:
        await asyncio.sleep(0.1)
        with far:
            if key == KEY:
                await until(lambda: reader.is_online and far.panel.is_sc_active(ADDRESS))
            yield reader, far


@pytest.fixture
def patient(monkeypatch):
    """A busy test machine must not make a read late."""
    monkeypatch.setattr(panel_module, "DELIVERY_S", 20.0)


def resting(colour):
    return commands.LED(permanent=commands.PermanentLEDParams(on_count=1, on_color=colour))


def test_the_panel_gets_the_card_and_its_light_is_the_verdict(tmp_path, patient):
    async def story():
        async with wired(tmp_path) as (reader, far):
            assert await reader.present("0001") is PanelVerdict.GRANTED
            far.answer = lambda _: flash(LEDColor.Red)
            assert await reader.present("1") is PanelVerdict.DENIED
            far.answer = lambda _: far.send(resting(LEDColor.Red)) or resting(LEDColor.Green)
            assert await reader.present("1") is PanelVerdict.GRANTED
            assert await reader.present("99999") is PanelVerdict.BAD_BADGE
            assert far.reads == [CARD_1_1] * 3

    asyncio.run(story())


def test_a_light_from_before_the_read_or_at_rest_is_no_verdict(tmp_path, patient):
    async def story():
        async with wired(tmp_path, verdict_s=0.5) as (reader, far):
            done = []
            far.panel.set_command_completion_handler(lambda *each: done.append(each))
            far.send(resting(LEDColor.Green))
            await until(lambda: done)
            far.answer = lambda _: resting(LEDColor.Green)
            assert await reader.present("1") is PanelVerdict.NO_ANSWER

    asyncio.run(story())


@pytest.mark.parametrize("key", [None, KEY[::-1]], ids=["plain text", "another key"])
def test_without_the_secure_channel_no_card_is_sent(tmp_path, key):
    async def story():
        async with wired(tmp_path, key) as (reader, far):
            await until(lambda: far.panel.get_metrics(ADDRESS).packets_received)
            await asyncio.sleep(1)
            assert await reader.present("1") is PanelVerdict.OFFLINE
            assert not reader.is_online
            assert far.reads == []

    asyncio.run(story())


@pytest.mark.parametrize("fault", ["is_mute", "is_deaf", "stall"])
def test_a_read_is_never_delivered_late(tmp_path, monkeypatch, fault):
    monkeypatch.setattr(panel_module, "DELIVERY_S", 0.3)

    async def story():
        async with wired(tmp_path, verdict_s=0.05) as (reader, far):
            with far.panel.lock:  # the panel polls no more
                await asyncio.sleep(0.1)
                far.cable.is_deaf, far.cable.is_mute = fault == "is_deaf", fault != "is_deaf"
                presented = asyncio.ensure_future(reader.present("1"))
                await asyncio.sleep(0)
            if fault == "stall":  # the loop cannot take the read back in time
                time.sleep(0.4)
                far.cable.is_mute = False
                time.sleep(1.5)
            assert await presented in (PanelVerdict.OFFLINE, PanelVerdict.NO_ANSWER)
            await asyncio.sleep(0.4)
            far.cable.is_deaf = far.cable.is_mute = False
            await asyncio.sleep(2)
            assert far.reads == []

    asyncio.run(story())


def test_an_unplugged_adapter_is_offline_until_it_is_back(tmp_path, patient):
    async def story():
        async with wired(tmp_path) as (reader, far):
            with far.panel.lock:
                far.cable.unplug()
                await until(lambda: not reader.is_online)
                assert await reader.present("2") is PanelVerdict.OFFLINE
                far.cable.plug_in()
                await until(lambda: reader.is_online)
            assert await reader.present("1") is PanelVerdict.GRANTED
            assert far.reads == [CARD_1_1]

    asyncio.run(story())


def test_the_panel_cannot_change_the_key_and_is_told_of_no_tampering(tmp_path, patient):
    async def story():
        async with wired(tmp_path) as (reader, far):
            done = []
            far.panel.set_command_completion_handler(lambda *each: done.append(each[-1]))
            far.send(commands.Status(type=osdp.StatusReportType.Local))
            far.send(commands.Keyset(data=KEY[::-1]))
            await until(lambda: len(done) == 2)
            assert done == [osdp.CompletionStatus.Ok, osdp.CompletionStatus.Failed]
            assert far.panel.get_event(ADDRESS).report == bytes(2)
            await until(lambda: reader.is_online)
            assert await reader.present("1") is PanelVerdict.GRANTED

    asyncio.run(story())
