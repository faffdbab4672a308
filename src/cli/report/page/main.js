// Puts the parts together.

function showHeader({summary}) {
  document.title = summary.command + " · Claro trace";
  byId("command").textContent = summary.command;
  byId("notes").append(...summary.notes.map(note => element("li", {}, note)));
  const total = (rows, key) => rows.reduce((sum, row) => sum + (row[key] ?? 0), 0), inUse = total(summary.devices, "span_ns");
  const figures = [
    ["Duration", formats.time(summary.duration_ns)], ["Calls", formats.count(summary.call_count)],
    ["Commands", formats.count(summary.command_count)], ["Child launches", summary.child_count > 0 && formats.count(summary.child_count)],
    ["In kernels", formats.time(total(summary.kernels, "total_ns"))], ["Transferred", formats.bytes(total(summary.transfers, "bytes"))],
    ["Device idle", inUse > 0 && summary.devices.every(row => row.idle_ns !== null) && formats.share(total(summary.devices, "idle_ns") / inUse)],
  ];
  byId("figures").append(...figures.filter(([, value]) => value).map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
}

/** The longest event that a row of a table stands for. */
function eventOfRow(trace, key, place) {
  const row = trace.summary[key][place], name = trace.names.indexOf(row.name);
  if (key === "occupancy") return trace.best(event => trace.shape[event] === place);
  return trace.best(event => trace.name[event] === name && (key !== "errors" || trace.flags[event] & FAILED));
}

function listenToToolbar(timeline) {
  const box = byId("search");
  let pending = null;
  const search = () => {
    clearTimeout(pending);
    pending = null;
    const found = timeline.search(box.value);
    byId("matches").textContent = box.value ? `${formats.count(found)} ${found === 1 ? "match" : "matches"}` : "";
  };
  const step = direction => {
    if (pending !== null) search();
    timeline.step(direction);
  };
  box.oninput = () => {
    clearTimeout(pending);
    pending = setTimeout(search, 150);
  };
  byId("next").onclick = () => step(1);
  byId("previous").onclick = () => step(-1);
  byId("fit").onclick = () => timeline.showAll();
  document.onkeydown = press => {
    if (press.ctrlKey || press.metaKey || press.altKey) return;
    if (press.target === box) {
      if (press.key === "Enter") step(press.shiftKey ? -1 : 1);
    } else if (press.key === "/") {
      press.preventDefault();
      box.select();
    } else if (timeline.press(press.key)) {
      press.preventDefault();
    }
  };
}

async function start() {
  const trace = await Trace.load(), palette = new Palette(trace);
  showHeader(trace);
  const details = new Details(trace, palette, event => timeline.reveal(event));
  const timeline = new Timeline(trace, palette, event => details.show(event));
  const onRow = (key, place) => key === "lines" ? source.show(trace.summary.lines[place]) : timeline.reveal(eventOfRow(trace, key, place));
  const source = new Source(trace, new Tables(trace, palette, onRow));
  listenToToolbar(timeline);
  const controls = byId("timeline").clientHeight - byId("stage").clientHeight;
  document.body.style.setProperty("--timeline-height", `min(${controls + timeline.painter.height + 16}px, 64%)`);
  matchMedia("(prefers-color-scheme: dark)").onchange = () => {
    palette.refresh();
    timeline.select(timeline.view.selected);
  };
  details.show(NONE);
  timeline.draw();
  return {trace, timeline};
}

const page = start();
page.catch(error => byId("command").textContent = "This page could not be read: " + error.message);
