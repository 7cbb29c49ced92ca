// Ink on a canvas. A point is [x, y, startsStroke], in shares of the pad's width.

export class Ink {
  #points = [];
  #frame = 0;

  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.#paint()).observe(canvas);
  }

  add(points) {
    for (const point of points) this.#points.push(point);
    this.#frame ||= requestAnimationFrame(() => this.#paint());
  }

  wipe() {
    this.#points = [];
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
    if (!this.#points.length) return;
    pen.scale(width, width);
    pen.strokeStyle = getComputedStyle(canvas).color;
    pen.lineWidth = Math.max(0.004, (2 * devicePixelRatio) / width);
    pen.lineCap = pen.lineJoin = "round";
    // Curves through the midpoints round off the corners that thinning leaves.
    this.#points.forEach(([x, y, startsStroke], index) => {
      const next = this.#points[index + 1];
      if (startsStroke || !index) pen.moveTo(x - 1e-4, y);
      if (!next || next[2]) pen.lineTo(x, y);
      else pen.quadraticCurveTo(x, y, (x + next[0]) / 2, (y + next[1]) / 2);
    });
    pen.stroke();
  }
}
