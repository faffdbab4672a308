// The pane beside the timeline: an event, a launch shape, or else the advice.

const CATEGORY_NAMES = ["Call", "Build", "Kernel", "Transfer", "Command", "Child launch"];
const MOST_CARDS = 20, MOST_LINKS = 5;

class Details {
  constructor(trace, palette, reveal) {
    Object.assign(this, {trace, palette, reveal, pane: byId("details")});
  }

  show(event) {
    this.pane.replaceChildren(...(event === NONE ? this.overview() : this.about(event)).flat(2).filter(Boolean));
    for (const canvas of this.pane.querySelectorAll("canvas")) this.plot(canvas, canvas.curve);
  }

  static section(title, ...content) {
    return content.flat().some(Boolean) ? [element("h3", {}, title), ...content] : [];
  }

  static facts(pairs, className = "") {
    const known = pairs.filter(([, value]) => value !== null && value !== undefined && value !== false);
    return known.length > 0 && element("dl", {className: "facts " + className},
        ...known.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  }

  static card(row) {
    const isError = "code" in row;
    return element("div", {className: isError ? "card error" : "card"},
        isError && element("b", {}, `${row.name}: ${row.code_name}`), row.caller && element("div", {className: "soft"}, row.caller),
        !isError && element("b", {}, `Could save ${formats.time(row.saving_ns)}, ${formats.share(row.share)} of the run`),
        element("p", {}, row.what), row.fix && element("p", {className: "soft"}, row.fix),
        row.build_log && element("pre", {}, row.build_log));
  }

  link(event) {
    return element("button", {className: "link", onclick: () => this.reveal(event)}, this.trace.nameOf(event));
  }

  overview() {
    const {advice, errors} = this.trace.summary, {section, card, facts} = Details;
    return [element("h2", {}, "Overview"), element("p", {className: "soft"}, "Click an event or a row for its details."),
            section("Advice", advice.slice(0, MOST_CARDS).map(card)), section("Errors", errors.slice(0, MOST_CARDS).map(card)),
            section("Keys", facts([["W  S", "zoom"], ["A  D", "pan"], ["←  →", "neighbouring event"], ["F", "fit the event"],
                                   ["0", "whole trace"], ["/", "search"], ["Esc", "this overview"]]))];
  }

  about(event) {
    const {trace} = this, {section, facts, card} = Details, values = trace.argumentsOf(event), name = trace.nameOf(event);
    const category = trace.category(event), duration = trace.duration[event], cause = trace.cause[event];
    const timed = !(trace.flags[event] & UNTIMED), queued = timed && category >= KERNEL && category !== CHILD;
    const effects = trace.effectsOf(event), sizes = list => Array.isArray(list) && list.join(" × ");
    const text = value => typeof value === "string" ? value : value === null ? "NULL" : JSON.stringify(value).replaceAll('"', "");
    return [
      element("h2", {}, swatch(this.palette.of(event)), name),
      element("p", {className: "soft"}, CATEGORY_NAMES[category]),
      trace.summary.errors.filter(row => row.name === name && row.code === values.error).slice(0, MOST_CARDS).map(card),
      section("Timing", facts([
        ["Duration", timed ? formats.time(duration) : "unknown"], ["Start", formatMoment(trace.start[event], 1)],
        ["Time to submit", queued && formats.time(trace.sinceQueued[event] - trace.sinceSubmitted[event])],
        ["Then to start", queued && formats.time(trace.sinceSubmitted[event])],
        ["Size", values.bytes && formats.bytes(values.bytes)],
        ["Bandwidth", values.bytes && duration > 0 && !name.includes("Map") && formats.rate(values.bytes / duration * 1e9)],
        ["Global size", sizes(values.global)], ["Local size", sizes(values.local)], ["Chosen local size", !values.ignores_groups && sizes(values.chosen_local)],
        [category === CHILD ? "Parent" : "Enqueued by", cause !== NONE && this.link(cause)],
        ["Children", category !== CALL && effects.length > 0 && formats.count(effects.length)],
        ...effects.slice(0, MOST_LINKS).map(effect => [category === CALL ? "Command" : "", this.link(effect)]),
      ])),
      category <= BUILD && section("Arguments", facts(Object.entries(values).map(([key, value]) => [key, text(value)]), "code")),
      this.occupancy(trace.shape[event]),
    ];
  }

  occupancy(shape) {
    const row = this.trace.summary.occupancy[shape], some = (value, format) => value !== null && format(value);
    if (!row) return [];
    const headline = row.occupancy === null ? ["Unknown", row.unknown_because]
                                            : [formats.share(row.occupancy), row.limit && "limited by " + row.limit];
    return Details.section("Occupancy",
        element("p", {}, element("span", {className: "big"}, headline[0]), element("span", {className: "soft"}, headline[1])),
        Details.facts([
          ["Registers", some(row.registers, formats.count)], ["Scalar registers", some(row.scalar_registers, formats.count)],
          ["Local memory", some(row.local_bytes, formats.bytes)], ["Vector width", some(row.vector_width, formats.count)],
          ["Lane use", some(row.lane_use, formats.share)], ["Busy workers", some(row.busy_workers, busy => `${formats.decimal(busy)} of ${row.workers}`)],
          ["Better local size", some(row.better_local, size => `${size.replaceAll("x", " × ")}, for ${formats.share(row.better_occupancy)}`)],
        ]),
        (this.trace.curves[shape] ?? []).filter(curve => curve.values.length > 1).map(curve =>
            element("figure", {}, element("figcaption", {}, curve.input), element("canvas", {curve}))));
  }

  plot(canvas, {values, shares, current}) {
    const {context, width, height} = freshContext(canvas), {palette} = this, left = 34, bottom = height - 16, last = values.at(-1);
    const x = value => left + Math.min(value / last, 1) * (width - left - 8), y = share => bottom - share * (bottom - 8);
    context.font = "10px " + palette.font;
    for (const share of [0, 0.5, 1]) {
      fill(context, palette.line, left, Math.round(y(share)), width - left - 8, 1);
      label(context, palette.soft, formats.share(share), left - 5, y(share), Infinity, "right");
    }
    const step = 2 ** Math.ceil(Math.log2(last / 5));
    for (let value = 0; value <= last; value += step)
      label(context, palette.soft, value >= 4096 ? value / 1024 + "K" : String(value), x(value), height - 6, Infinity, value === last ? "right" : "center");

    context.beginPath();
    values.forEach((value, at) => {
      context.lineTo(x(values[at - 1] ?? 0), y(shares[at]));
      context.lineTo(x(value), y(shares[at]));
    });
    Object.assign(context, {strokeStyle: palette.accent, fillStyle: palette.wash, lineWidth: 1.5}).stroke();
    context.lineTo(x(last), bottom);
    context.lineTo(left, bottom);
    context.fill();
    if (current === undefined) return;
    const share = shares[bisect(0, values.length - 1, at => values[at] >= current)];
    fill(context, palette.text, x(current) - 0.5, y(share), 1, bottom - y(share), 0.5);
    context.beginPath();
    context.arc(x(current), y(share), 4, 0, 2 * Math.PI);
    context.fill();
  }
}
