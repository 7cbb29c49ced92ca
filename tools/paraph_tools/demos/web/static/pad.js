// A surface to sign on. It samples the pointer on an even clock, as a tablet does.
import { Ink } from "./ink.js";
import { post } from "./link.js";

const PERIOD_MS = 10;
const BATCH_MS = 20;
const LAG_MS = 25; // a tick waits this long for the pointer's next position
const REST_MS = 1500; // after the last lift, until the surface is wiped
const MAX_BATCH = 200;

export function attachPad(canvas) {
  const ink = new Ink(canvas);
  let moves = []; // { time, frame }, where a frame is [x, y, pressure], or null once lifted
  let pointer = null;

  function note(event, startsStroke = false) {
    const box = canvas.getBoundingClientRect();
    const share = (pixels) => Number(Math.min(Math.max(pixels / box.width, 0), 1).toFixed(4));
    const [x, y] = [share(event.clientX - box.left), share(event.clientY - box.top)];
    const pressure = event.pointerType === "pen" ? Math.max(event.pressure, 0.02) : 0.5;
    moves.push({ time: event.timeStamp, frame: [x, y, pressure] });
    ink.add([[x, y, startsStroke]]);
  }

  function frameAt(time) {
    while (moves[1]?.time <= time) moves.shift();
    const [before, after] = moves;
    if (!before.frame || !after?.frame) return before.frame;
    const share = (time - before.time) / (after.time - before.time);
    return before.frame.map((value, axis) => value + share * (after.frame[axis] - value));
  }

  async function stream() {
    let tick = moves[0].time;
    while (moves.length > 1 || moves[0].frame || tick < moves[0].time + REST_MS) {
      await new Promise((resolve) => setTimeout(resolve, BATCH_MS));
      const frames = [];
      for (; tick < performance.now() - LAG_MS && frames.length < MAX_BATCH; tick += PERIOD_MS) {
        frames.push(frameAt(tick));
      }
      await post("draw", { frames }).catch(() => {}); // the page's feed reports a lost demo
    }
    moves = [];
    ink.wipe();
  }

  canvas.onpointerdown = (event) => {
    if (pointer !== null || event.button) return;
    pointer = event.pointerId;
    canvas.setPointerCapture(pointer);
    note(event, true);
    if (moves.length === 1) stream();
  };
  canvas.onpointermove = (event) => {
    if (event.pointerId !== pointer) return;
    const events = event.getCoalescedEvents?.() ?? [];
    for (const each of events.length ? events : [event]) note(each);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (event.pointerId !== pointer) return;
    pointer = null;
    moves.push({ time: event.timeStamp, frame: null });
  };
}
