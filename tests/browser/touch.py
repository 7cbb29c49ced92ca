"""Writing on a page through the browser's own input, in real time."""

import asyncio
import time


def strokes_within(signature, box, margin=0.08):
    """Each point as its time, its place in the page's pixels, and its pressure."""
    strokes = signature.strokes()
    xs, ys = zip(*((point.x, point.y) for stroke in strokes for point in stroke), strict=True)
    width, height = (box[side] * (1 - 2 * margin) for side in ("width", "height"))
    zoom = min(width / (max(xs) - min(xs)), height / (max(ys) - min(ys)))
    left, top = box["x"] + margin * box["width"], box["y"] + margin * box["height"]
    return [
        [
            (p.time_s, left + (p.x - min(xs)) * zoom, top + (max(ys) - p.y) * zoom, p.pressure)
            for p in stroke
        ]
        for stroke in strokes
    ]


class Finger:
    """With `senses_pressure`, the screen reports how hard it is touched."""

    def __init__(self, page, senses_pressure=False):
        self._page = page
        self._session = page.context.new_cdp_session(page)
        self._senses_pressure = senses_pressure

    def touch(self, kind, *points):
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def write(self, signature, selector):
        strokes = strokes_within(signature, self._page.locator(selector).bounding_box())
        # The blocking API waits a frame for each event, which is slower than a pen samples.
        self._session._sync(self._play(strokes))

    async def _play(self, strokes):
        began, sent = time.time() - strokes[0][0][0], []

        def send(kind, time_s, *points):
            event = {"type": kind, "touchPoints": points, "timestamp": began + time_s}
            call = self._session._impl_obj.send("Input.dispatchTouchEvent", event, None)
            sent.append(asyncio.ensure_future(call))

        for stroke in strokes:
            for index, (time_s, x, y, pressure) in enumerate(stroke):
                await asyncio.sleep(began + time_s - time.time())
                force = pressure if self._senses_pressure and pressure is not None else 0.5
                send(
                    "touchMove" if index else "touchStart", time_s, {"x": x, "y": y, "force": force}
                )
            send("touchEnd", time_s)
        await asyncio.gather(*sent)
