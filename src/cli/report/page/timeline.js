// Zooming, panning, selecting and searching.

const SHORTEST_VIEW = 100;

class Timeline {
  constructor(trace, palette, onSelect) {
    Object.assign(this, {trace, onSelect, canvas: byId("lanes"), overview: byId("overview")});
    this.view = {scroll: 0, selected: NONE, matches: null};
    this.painter = new Painter(trace, palette, this.view);
    this.showAll();
    this.listenToLanes();
    this.listenToOverview();
    new ResizeObserver(() => this.redraw()).observe(this.canvas);
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.frame = null;
    this.view.scroll = clamp(this.view.scroll, 0, Math.max(this.painter.height - this.canvas.clientHeight, 0));
    this.painter.paint(this.canvas);
    this.painter.paintOverview(this.overview);
  }

  show(from, to) {
    const {first, last} = this.trace, margin = (last - first) / 100 + SHORTEST_VIEW / 2;
    const span = clamp(to - from, SHORTEST_VIEW, last - first + 2 * margin);
    this.view.from = clamp((from + to - span) / 2, first - margin, last + margin - span);
    this.view.to = this.view.from + span;
    this.redraw();
  }

  showAll() { this.show(2 * this.trace.first - this.trace.last, 2 * this.trace.last - this.trace.first); }
  pan(time) { this.show(this.view.from + time, this.view.to + time); }

  zoom(factor, around = (this.view.from + this.view.to) / 2) {
    const {from, to} = this.view;
    factor = Math.max(factor, SHORTEST_VIEW / (to - from));
    this.show(around + (from - around) * factor, around + (to - around) * factor);
  }

  select(event) {
    this.view.selected = event;
    this.onSelect(event);
    this.redraw();
  }

  /** Selects an event and brings it into view, at a size at which it can be seen. */
  reveal(event, closely = false) {
    if (event === NONE) return;
    const {trace, view} = this, duration = Math.max(trace.duration[event], SHORTEST_VIEW / 2);
    const span = closely ? 1.5 * duration : clamp(view.to - view.from, 1.5 * duration, 12 * duration);
    const middle = trace.start[event] + trace.duration[event] / 2, {row} = trace.laneOf(event);
    this.show(middle - span / 2, middle + span / 2);
    view.scroll = clamp(view.scroll, row.top + row.height + RULER - this.canvas.clientHeight, row.top);
    this.select(event);
  }

  /** Returns the number of matches. */
  search(query) {
    this.view.matches = query ? this.trace.search(query) : null;
    this.redraw();
    return this.view.matches?.at(-1) ?? 0;
  }

  /** To the next match in time, or the one before, and round again at the end. */
  step(direction) {
    const {trace} = this, {matches, selected} = this.view;
    if (!matches) return;
    const matching = event => matches[event + 1] > matches[event], earliness = event => -direction * trace.start[event];
    const follows = event => direction * (trace.start[event] - trace.start[selected] || event - selected) > 0;
    const next = selected === NONE ? NONE : trace.best(event => matching(event) && follows(event), earliness);
    this.reveal(next !== NONE ? next : trace.best(matching, earliness));
  }

  eventAt({offsetX: x, offsetY: y}) {
    const {trace, painter} = this, reach = 3 / painter.scale, time = painter.time(x);
    const lane = painter.rows.find(row => y >= painter.y(row) && y < painter.y(row) + row.height)?.lane;
    if (!lane || x < GUTTER || y < RULER) return NONE;
    const after = trace.reaching(lane, time), gap = event => Math.max(trace.start[event] - time, time - trace.end(event));
    const near = [after, after - 1].filter(event => event >= lane.begin && event < lane.end && gap(event) <= reach);
    return near.sort((left, right) => gap(left) - gap(right))[0] ?? NONE;
  }

  showTooltip(pointer) {
    const tooltip = byId("tooltip"), event = this.eventAt(pointer);
    tooltip.hidden = event === NONE;
    this.canvas.style.cursor = event === NONE ? "grab" : "pointer";
    if (event === NONE) return;
    tooltip.textContent = `${this.trace.nameOf(event)} · ${formats.time(this.trace.duration[event])}`;
    tooltip.style.left = Math.min(pointer.clientX + 12, innerWidth - tooltip.offsetWidth - 8) + "px";
    tooltip.style.top = pointer.clientY + 18 + "px";
  }

  listenToLanes() {
    const {canvas, view, painter} = this;
    let press = null;
    canvas.addEventListener("wheel", wheel => {
      wheel.preventDefault();
      const [across, down] = [wheel.deltaX, wheel.deltaY].map(delta => wheel.deltaMode ? 30 * delta : delta);
      if (wheel.offsetX < GUTTER) view.scroll += down;
      else if (wheel.shiftKey || Math.abs(across) > Math.abs(down)) this.pan((across || down) / painter.scale);
      else this.zoom(Math.exp(down / (wheel.ctrlKey ? 100 : 300)), painter.time(wheel.offsetX));
      this.redraw();
    }, {passive: false});
    canvas.onpointerdown = pointer => {
      press = {x: pointer.clientX, y: pointer.clientY, moved: 0};
      canvas.setPointerCapture(pointer.pointerId);
    };
    canvas.onpointermove = pointer => {
      if (!press) return this.showTooltip(pointer);
      const across = press.x - pointer.clientX, down = press.y - pointer.clientY;
      press = {x: pointer.clientX, y: pointer.clientY, moved: press.moved + Math.abs(across) + Math.abs(down)};
      byId("tooltip").hidden = true;
      view.scroll += down;
      this.pan(across / painter.scale);
    };
    canvas.onpointerup = pointer => {
      if (press?.moved < 4) this.select(this.eventAt(pointer));
      press = null;
    };
    canvas.onpointercancel = () => press = null;
    canvas.onpointerleave = () => byId("tooltip").hidden = true;
    canvas.ondblclick = () => view.selected === NONE ? this.showAll() : this.reveal(view.selected, true);
  }

  /** A drag chooses a range, and a click moves the view. */
  listenToOverview() {
    const {overview, trace, view} = this;
    const timeAt = x => trace.first + (x - GUTTER) / (overview.clientWidth - GUTTER) * (trace.last - trace.first);
    let anchor = null;
    overview.onpointerdown = pointer => {
      anchor = pointer.offsetX;
      overview.setPointerCapture(pointer.pointerId);
      this.pan(timeAt(anchor) - (view.from + view.to) / 2);
    };
    overview.onpointermove = ({offsetX: x}) => {
      if (anchor !== null && Math.abs(x - anchor) > 2) this.show(timeAt(Math.min(x, anchor)), timeAt(Math.max(x, anchor)));
    };
    overview.onpointerup = overview.onpointercancel = () => anchor = null;
  }

  /** False if the key means nothing here. */
  press(key) {
    const {view, trace} = this, stride = (view.to - view.from) / 6;
    const neighbour = step => {
      const event = view.selected + step;
      if (view.selected === NONE) this.pan(step * stride);
      else if (event >= 0 && trace.laneOf(event) === trace.laneOf(view.selected)) this.reveal(event);
    };
    const action = new Map([
      ["w", () => this.zoom(2 / 3)], ["s", () => this.zoom(3 / 2)], ["a", () => this.pan(-stride)], ["d", () => this.pan(stride)],
      ["f", () => this.reveal(view.selected, true)], ["0", () => this.showAll()], ["Escape", () => this.select(NONE)],
      ["ArrowLeft", () => neighbour(-1)], ["ArrowRight", () => neighbour(1)],
    ]).get(key);
    action?.();
    return action !== undefined;
  }
}
