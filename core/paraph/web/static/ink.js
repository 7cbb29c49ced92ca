// Ink on a canvas. A point is [x, y, startsStroke], in shares of the pad's width.

const FLOW_MS = 250; // live ink comes in batches, this far apart

export class Ink {
  #points = [];
  #flow = { from: 0, since: 0 };
  #frame = 0;

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.#paint()).observe(canvas);
  }

  add(points) {
    for (const point of points) this.#points.push(point);
    this.#frame ||= requestAnimationFrame(() => this.#paint());
  }

  // Like add, but the line grows evenly until the next batch is due.
  flow(points) {
    this.#flow = { from: this.#shown(), since: performance.now() };
    this.add(points);
  }

  #shown() {
    const { from, since } = this.#flow;
    const share = since ? Math.min((performance.now() - since) / FLOW_MS, 1) : 1;
    return Math.ceil(from + share * (this.#points.length - from));
  }

  wipe() {
    this.#points = [];
    this.#flow = { from: 0, since: 0 };
    this.#paint();
  }

  #paint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { canvas } = this;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const pen = canvas.getContext("2d");
    pen.reset();
    const points = this.#points.slice(0, this.#shown());
    if (points.length < this.#points.length) this.add([]);
    if (!points.length) return;
    pen.scale(width, width);
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = Math.max(0.004, (2 * devicePixelRatio) / width);
    pen.lineCap = pen.lineJoin = "round";
    // Curves through the midpoints round off the corners that thinning leaves.
    points.forEach(([x, y, startsStroke], index) => {
      const next = points[index + 1];
      if (startsStroke || !index) pen.moveTo(x - 1e-4, y);
      if (!next || next[2]) pen.lineTo(x, y);
      else pen.quadraticCurveTo(x, y, (x + next[0]) / 2, (y + next[1]) / 2);
    });
    pen.stroke();
  }
}
