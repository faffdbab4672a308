// Formatting, colours and elements. Text reaches the document only as text nodes.

const byId = id => document.getElementById(id);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child !== null && child !== undefined && child !== false));
  return made;
}

function scaled(value, step, units) {
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < units.length; ++unit) value /= step;
  return (unit === 0 ? Math.round(value) : value < 1000 ? value.toPrecision(3) : value.toFixed(0)) + " " + units[unit];
}

const formats = {
  text: String,
  prose: String,
  count: value => value.toLocaleString("en-US"),
  decimal: value => value.toFixed(1),
  time: value => scaled(value, 1000, ["ns", "µs", "ms", "s"]),
  bytes: value => scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]),
  rate: value => scaled(value, 1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]),
  share: value => (100 * value).toFixed(value > 0 && value < 0.0995 ? 1 : 0) + "%",
};

/** A moment, with the digits that tell it from one `step` away. */
function formatMoment(time, step) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([each]) => Math.max(Math.abs(time), step) >= each) ?? [1, "ns"];
  return (time / size).toFixed(clamp(Math.ceil(Math.log10(size / step) - 1e-9), 0, 9)) + " " + unit;
}

class Palette {
  static KERNELS = ["#4fcfa5", "#b69cff", "#5cc8f0", "#f59bc6", "#b3d95c", "#7fe0dc", "#e0a8f5", "#8fd98a"];
  static TRANSFERS = ["#ffb066", "#ffd166", "#f79a80", "#e3bb8f"];

  constructor(trace) {
    this.trace = trace;
    this.refresh();
  }

  /** The costliest kernels and transfers get colours that differ. */
  refresh() {
    const style = getComputedStyle(document.body), {names, summary} = this.trace;
    for (const name of ["panel", "stripe", "line", "text", "soft", "accent", "wash", "bad", "good", "call", "wait", "enqueue", "build", "ink"])
      this[name] = style.getPropertyValue("--" + name).trim();
    this.font = style.fontFamily;
    this.named = new Map();
    for (const [rows, colours] of [[summary.transfers, Palette.TRANSFERS], [summary.kernels, Palette.KERNELS]])
      [...new Set(rows.map(row => row.name))].forEach((name, rank) => this.named.set(name, colours[rank % colours.length]));
    this.byName = names.map(name => this.named.get(name) ?? (name === "clFinish" || name === "clWaitForEvents" ? this.wait
        : name.startsWith("clEnqueue") ? this.enqueue : /^(cl)?(Build|Compile|Link)Program$/.test(name) ? this.build : this.call));
  }

  of(event) { return this.trace.flags[event] & FAILED ? this.bad : this.byName[this.trace.name[event]]; }
}

function swatch(colour) {
  return element("span", {className: "swatch", style: "background:" + colour});
}

function meter(share) {
  return element("span", {className: "meter"}, element("i", {style: `width:${clamp(100 * share, 0, 100)}%`}));
}

/** A cleared context that is sharp on any screen, and measures in CSS pixels. */
function freshContext(canvas) {
  const {clientWidth: width, clientHeight: height} = canvas, context = canvas.getContext("2d");
  const [across, down] = [width, height].map(size => Math.round(size * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, {width: across, height: down});
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width, height);
  context.textBaseline = "middle";
  return {context, width, height};
}

function fill(context, colour, x, y, width, height, alpha = 1) {
  context.fillStyle = colour;
  context.globalAlpha = alpha;
  context.fillRect(x, y, width, height);
  context.globalAlpha = 1;
}

function label(context, colour, text, x, y, room = Infinity, align = "left") {
  if (room !== Infinity) {
    const whole = text.length, width = context.measureText(text).width;
    const fitting = width <= room ? whole : Math.floor(whole * room / width) - 2;
    if (fitting < Math.min(whole, 3)) return;
    if (fitting < whole) text = text.slice(0, fitting) + "…";
  }
  context.fillStyle = colour;
  context.textAlign = align;
  context.fillText(text, x, y);
}
