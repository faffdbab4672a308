// Draws the timeline. A frame costs a search for each pixel of each lane, however many events there are.

const GUTTER = 190, RULER = 24, LANE = 30, CHILD_LANE = 22, HEADING = 24, MOST_ARROWS = 120;

class Painter {
  /** `view` has the range of time, the scroll position, the selection and the matches. */
  constructor(trace, palette, view) {
    Object.assign(this, {trace, palette, view, rows: []});
    let top = 0, process = NONE;
    for (const lane of trace.lanes) {
      if (lane.process !== process) {
        const about = trace.summary.processes[process = lane.process];
        this.rows.push({heading: `${about.name ?? "Process"} · pid ${about.pid}`, top, height: HEADING});
        top += HEADING;
      }
      lane.row = {lane, top, height: lane.kind === "children" ? CHILD_LANE : LANE};
      this.rows.push(lane.row);
      top += lane.row.height;
    }
    this.height = RULER + top;
  }

  x(time) { return GUTTER + (time - this.view.from) * this.scale; }
  time(x) { return this.view.from + (x - GUTTER) / this.scale; }
  y(row) { return RULER + row.top - this.view.scroll; }

  paint(canvas) {
    const {context, width, height} = freshContext(canvas), {palette, view} = this;
    Object.assign(this, {context, width, scale: Math.max(width - GUTTER, 1) / (view.to - view.from), arrows: []});
    const rows = this.rows.filter(row => this.y(row) + row.height > RULER && this.y(row) < height);
    const ticks = this.ticks();
    for (const {x} of ticks) fill(context, palette.line, x, RULER, 1, height, 0.55);
    context.font = "12px " + palette.font;
    for (const row of rows) if (row.lane) this.paintLane(row);
    if (this.arrows.length <= MOST_ARROWS) for (const event of this.arrows) this.paintArrow(event, palette.soft, 1, 0.55);
    this.paintSelection();

    fill(context, palette.panel, 0, 0, GUTTER, height);
    fill(context, palette.line, GUTTER - 1, 0, 1, height);
    for (const row of rows) this.paintTitle(row);
    fill(context, palette.panel, 0, 0, width, RULER);
    fill(context, palette.line, 0, RULER - 1, width, 1);
    context.font = "11px " + palette.font;
    label(context, palette.soft, formats.time(view.to - view.from) + " shown", 12, RULER / 2);
    for (const {x, text} of ticks) {
      fill(context, palette.line, x, 6, 1, RULER - 6);
      label(context, palette.soft, text, x + 5, RULER / 2);
    }
    if (this.height > height) {
      const share = (height - RULER) / (this.height - RULER);
      fill(context, palette.soft, width - 5, RULER + view.scroll * share, 3, (height - RULER) * share, 0.6);
    }
  }

  ticks() {
    const least = Math.max(100 / this.scale, 1), decade = 10 ** Math.floor(Math.log10(least));
    const step = decade * [1, 2, 5, 10].find(factor => factor * decade >= least), ticks = [];
    for (let time = Math.ceil(this.view.from / step) * step; time < this.view.to && ticks.length < 100; time += step)
      ticks.push({x: Math.round(this.x(time)), text: formatMoment(time, step)});
    return ticks;
  }

  paintTitle(row) {
    const {context, palette} = this, y = this.y(row), middle = y + row.height / 2;
    context.font = (row.heading ? "600 12px " : "12px ") + palette.font;
    if (row.heading) {
      fill(context, palette.stripe, 0, y, this.width, row.height, 0.9);
      label(context, palette.text, row.heading, 12, middle, this.width - 24);
    } else if (row.lane.title) {
      const [title, ...rest] = row.lane.title.split(": "), x = row.lane.kind === "children" ? 34 : 20;
      label(context, palette.text, title, x, rest.length ? middle - 6 : middle, GUTTER - x - 8);
      context.font = "10px " + palette.font;
      label(context, palette.soft, rest.join(": "), x, middle + 8, GUTTER - x - 8);
    }
    fill(context, palette.line, 0, y + row.height - 1, this.width, 1, 0.6);
  }

  paintLane(row) {
    const {trace, context, palette, view} = this, {lane} = row, top = this.y(row) + 4, height = row.height - 9;
    for (let event = trace.reaching(lane, view.from), next; event < lane.end && trace.start[event] <= view.to; event = next) {
      const left = Math.max(this.x(trace.start[event]), GUTTER), right = Math.min(this.x(trace.end(event)), this.width);
      // Events that end within one pixel are drawn as one mark, the darker the busier.
      const pixel = Math.floor(left), limit = this.time(pixel + 1);
      next = Math.max(bisect(event, lane.end, each => trace.end(each) > limit), event + 1);
      const faded = view.matches && view.matches[next] === view.matches[event] ? 0.15 : 1;
      if (trace.failuresBefore[next] > trace.failuresBefore[event]) {
        fill(context, palette.bad, left, top - 2, Math.max(right - left, 2), height + 4, faded);
      } else if (next > event + 1) {
        const busy = (trace.busyBefore[next] - trace.busyBefore[event]) * this.scale;
        const middle = (trace.busyBefore[next] + trace.busyBefore[event]) / 2;
        const typical = bisect(event, next - 1, each => trace.busyBefore[each + 1] >= middle);
        fill(context, palette.of(typical), pixel, top, 1, height, faded * clamp(0.4 + 0.6 * busy, 0, 1));
      } else {
        fill(context, palette.of(event), left, top, Math.max(right - left - (right - left > 4 ? 1 : 0), 1), height, faded);
      }
      if (next === event + 1 && right - left > 30)
        label(context, faded < 1 ? palette.soft : palette.ink, trace.nameOf(event), left + 5, top + height / 2 + 0.5, right - left - 10);
      if (lane.kind === "queue" && trace.cause[event] !== NONE)
        for (let each = event; each < next && this.arrows.length <= MOST_ARROWS; ++each) this.arrows.push(each);
    }
  }

  /** To an event from its cause. */
  paintArrow(event, colour, thickness, alpha) {
    const {trace, context} = this, cause = trace.cause[event];
    if (cause === NONE) return;
    const [from, to] = [cause, event].map(each => trace.laneOf(each).row), down = to.top > from.top;
    const leaves = Math.min(trace.end(cause), trace.start[event], trace.start[cause] + trace.duration[cause] / 2 + 1);
    const [x0, x1] = [leaves, trace.start[event]].map(time => clamp(this.x(time), -2000, this.width + 2000));
    const y0 = this.y(from) + (down ? from.height - 5 : 4), y1 = this.y(to) + (down || from === to ? 4 : to.height - 5);
    const heading = down || from === to ? 1 : -1, bend = from === to ? y0 - 14 : (y0 + y1) / 2;
    Object.assign(context, {strokeStyle: colour, fillStyle: colour, lineWidth: thickness, globalAlpha: alpha});
    context.beginPath();
    context.moveTo(x0, y0);
    context.bezierCurveTo(x0, bend, x1, bend - 4 * heading, x1, y1 - 4 * heading);
    context.stroke();
    context.beginPath();
    for (const [x, y] of [[0, 0], [-3, -5], [3, -5]]) context.lineTo(x1 + x, y1 + y * heading);
    context.fill();
    context.globalAlpha = 1;
  }

  paintSelection() {
    const {trace, context, palette} = this, event = this.view.selected;
    if (event === NONE) return;
    for (const each of [event, ...trace.effectsOf(event, MOST_ARROWS)]) this.paintArrow(each, palette.accent, 1.8, 1);
    const {row} = trace.laneOf(event);
    const [left, right] = [trace.start[event], trace.end(event)].map(time => clamp(this.x(time), 0, this.width + 9));
    Object.assign(context, {strokeStyle: palette.text, lineWidth: 2});
    context.strokeRect(left - 1, this.y(row) + 3, Math.max(right - left, 1) + 1, row.height - 7);
  }

  /** The share of each pixel's time that the devices, and the threads, were busy. */
  activity(pixels) {
    const {trace} = this, step = (trace.last - trace.first) / pixels;
    const shares = {queue: new Float32Array(pixels), thread: new Float32Array(pixels)};
    for (const lane of trace.lanes.filter(each => each.kind !== "builds")) {
      const total = shares[lane.kind === "thread" ? "thread" : "queue"];
      for (let pixel = 0, before = trace.busyUntil(lane, trace.first); pixel < pixels; ++pixel) {
        const after = trace.busyUntil(lane, trace.first + (pixel + 1) * step);
        total[pixel] += (after - before) / step;
        before = after;
      }
    }
    return shares;
  }

  paintOverview(canvas) {
    const {context, width, height} = freshContext(canvas), {trace, palette, view} = this;
    const pixels = Math.max(Math.floor(width - GUTTER), 1), half = height / 2;
    if (this.overview?.queue.length !== pixels) this.overview = this.activity(pixels);
    context.font = "11px " + palette.font;
    for (const [title, shares, colour, bottom] of [["In OpenCL calls", this.overview.thread, palette.call, half],
                                                   ["Device busy", this.overview.queue, palette.good, height - 1]]) {
      label(context, palette.soft, title, 12, bottom - half / 2 + 1);
      shares.forEach((share, pixel) => {
        const size = share > 0 ? clamp(share * (half - 4), 1, half - 4) : 0;
        fill(context, colour, GUTTER + pixel, bottom - size, 1, size, 0.7);
      });
    }
    const [left, right] = [view.from, view.to].map(time => GUTTER + clamp((time - trace.first) / (trace.last - trace.first), 0, 1) * (pixels - 2));
    fill(context, palette.wash, left, 0, right - left, height);
    for (const x of [left, right]) fill(context, palette.accent, x, 0, 1.5, height);
  }
}
