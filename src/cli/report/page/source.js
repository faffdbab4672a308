// The sources of `claro trace --lines`, with each line's time and the compiler's remarks beside it.

const CONTEXT_LINES = 8;

class Source {
  /** Adds a tab to `tables`, if the trace has lines. */
  constructor({sources, summary}, tables) {
    this.tables = tables;
    this.files = sources.map(({name, text}) => ({name, lines: text === "" ? [] : text.replace(/\n$/, "").split("\n"), time: 0, figures: new Map()}));
    for (const row of summary.lines) {
      const file = this.files[row.source], figures = file.figures.get(row.line) ?? {time: 0, share: 0, kernels: new Set(), remarks: new Set()};
      file.figures.set(row.line, figures);
      file.time += row.total_ns;
      figures.time += row.total_ns;
      figures.share += row.share ?? 0;
      figures.kernels.add(row.name);
      for (const remark of row.remarks?.split("\n") ?? []) figures.remarks.add(`${row.name}: ${remark}`);
    }
    this.tab = element("button", {role: "tab", id: "tab-source", onclick: () => this.show(summary.lines[0])}, "Source");
    if (summary.lines.length > 0) byId("tabs").append(this.tab);
  }

  line(file, number) {
    const figures = file.figures.get(number), timed = figures?.time > 0;
    return element("tr", {id: `line-${this.files.indexOf(file)}-${number}`, className: figures ? "sampled" : ""},
        element("td", {title: figures ? [...figures.kernels].join(", ") : ""}, timed && formats.time(figures.time)),
        element("td", {}, timed && formats.share(figures.share), timed && meter(figures.share)),
        element("td", {className: "soft"}, number),
        element("td", {className: "code"}, file.lines[number - 1],
                ...[...figures?.remarks ?? []].map(remark => element("p", {className: "remark"}, remark))));
  }

  /** Stands for lines that are far from any with a figure, until it is clicked. */
  fold(file, first, last) {
    const lines = () => Array.from({length: last - first + 1}, (_, step) => this.line(file, first + step));
    if (last - first < CONTEXT_LINES) return lines();
    const open = () => {
      for (const line of lines()) row.before(line);
      row.remove();
    };
    const row = element("tr", {}, element("td", {colSpan: 3}), element("td", {className: "code"},
        element("button", {className: "link", onclick: open}, `${formats.count(last - first + 1)} more lines`)));
    return [row];
  }

  listing(file) {
    const rows = [element("tr", {}, element("th", {}, formats.time(file.time)), element("th", {colSpan: 2}), element("th", {className: "text"}, file.name))];
    let next = 1;
    for (const number of [...file.figures.keys()].sort((left, right) => left - right)) {
      const first = Math.max(next, number - CONTEXT_LINES), last = Math.min(number + CONTEXT_LINES, file.lines.length);
      rows.push(...this.fold(file, next, Math.min(first - 1, file.lines.length)));
      for (let each = first; each <= last; ++each) rows.push(this.line(file, each));
      next = Math.max(next, last + 1);
      if (number < 1 || number > file.lines.length) rows.push(this.line(file, number));  // the trace lacks its text
    }
    rows.push(...this.fold(file, next, file.lines.length));
    return element("tbody", {}, ...rows);
  }

  /** `row` is of the table of lines. */
  show(row) {
    this.tables.select(this.tab);
    const files = this.files.filter(file => file.figures.size > 0).sort((left, right) => right.time - left.time);
    byId("table").replaceChildren(element("table", {className: "source"}, ...files.map(file => this.listing(file))));
    const line = byId(`line-${row.source}-${row.line}`);
    line.ariaCurrent = true;
    line.scrollIntoView({block: "center"});
  }
}
