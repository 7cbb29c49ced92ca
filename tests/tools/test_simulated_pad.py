import threading

import pytest
from msgspec.structs import replace

from paraph.errors import InputError
from paraph.settings.capture import CaptureSettings
from paraph_daemon.direct import take_signature
from paraph_drivers.transports.serial_port import SerialDevice
from paraph_tools.simulated.pad import SimulatedPad
from paraph_tools.simulated.sampler import TabletSampler
from tests.commands import until
from tests.daemon.rig import scribble


def width(sampler, signature):
    x = [frame.x for frame in sampler.write(signature)[1]]
    assert 0 <= min(x) <= max(x) <= 16000
    return max(x) - min(x)


def scaled(signature, factor):
    x, y = (tuple(factor * value for value in axis) for axis in (signature.x, signature.y))
    return replace(signature, x=x, y=y, units_per_mm=None)


@pytest.mark.parametrize("unit", [1e-4, 1, 200, 1e5])
def test_whatever_the_unit_a_signature_fits_and_keeps_its_size_beside_the_last(unit):
    sampler, signature = TabletSampler(16000, 10000, 100), scribble(1.0)
    first = width(sampler, scaled(signature, unit))
    assert first > 1000
    assert width(sampler, scaled(signature, 1.5 * unit)) == pytest.approx(1.5 * first, abs=2)


@pytest.mark.parametrize("period_s", [0.005, 0.01])
def test_it_samples_at_the_signatures_own_rate_and_hovers_through_a_lift(period_s):
    taken_s, frames = TabletSampler(16000, 10000, 100).write(scribble(0.1, 0.1, period_s=period_s))
    count = round(0.1 / period_s)
    assert taken_s == pytest.approx(period_s)
    pattern = "".join(".#"[frame.down] for frame in frames).strip(".")
    assert pattern == "#" * count + "." * count + "#" * count


def test_a_signature_without_times_cannot_be_played():
    with pytest.raises(InputError, match="no times"):
        TabletSampler(16000, 10000, 100).write(replace(scribble(0.1), time_s=None))


def test_it_replays_a_real_recording(tmp_path, shared):
    with SimulatedPad(tmp_path / "port") as pad:
        device = SerialDevice(str(pad.port), "isdv4", None)
        recording = shared / "recordings/wacom-intuos4-6x9-drag.evemu"
        threading.Thread(target=pad.replay, args=(recording,)).start()
        signature = take_signature(device, "port", CaptureSettings(pause_s=0.1), 60)
        device.close()
    assert len(signature.strokes()) == 1
    assert len(signature.x) > 200


def test_stop_aborts_a_signature(tmp_path):
    with SimulatedPad(tmp_path / "port") as pad:
        device = SerialDevice(str(pad.port), "isdv4", None)
        player = threading.Thread(target=pad.play, args=(scribble(200),))
        player.start()
        until(device.read_raw)
        pad.stop()
        until(lambda: not player.is_alive())
        device.close()
    assert not pad.port.is_symlink()
