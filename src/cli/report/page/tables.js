// The summary's tables, each under a tab and sortable by any column.

const MOST_ROWS = 500;

class Tables {
  /** `onRow` is given a table's key and the place of a row in it. */
  constructor(trace, palette, onRow) {
    Object.assign(this, {palette, onRow, summary: trace.summary});
    this.tables = trace.tables.filter(table => this.summary[table.key].length > 0);
    for (const table of this.tables) {
      table.tab = element("button", {role: "tab", id: "tab-" + table.key, onclick: () => this.show(table)}, table.title,
                          element("span", {}, formats.count(this.summary[table.key].length)));
      byId("tabs").append(table.tab);
    }
    if (this.tables.length > 0) this.show(this.tables[0]);
  }

  sortBy(table, column) {
    const isText = column.unit === "text" || column.unit === "prose";
    table.ascending = table.sorted === column ? !table.ascending : isText;
    table.sorted = column;
    this.show(table);
  }

  /** The places of the rows. What is unknown comes last either way. */
  order(table) {
    const rows = this.summary[table.key], places = [...rows.keys()], key = table.sorted?.key;
    const collator = new Intl.Collator("en", {numeric: true});
    const compare = (left, right) => typeof left === "number" ? left - right : collator.compare(left, right);
    return !key ? places : places.sort((first, second) => {
      const left = rows[first][key], right = rows[second][key];
      return left === null || right === null ? (left === null) - (right === null) : compare(left, right) * (table.ascending ? 1 : -1);
    });
  }

  cell(row, {key, unit}) {
    const value = row[key], colour = key === "name" && this.palette.named.get(value);
    if (value === null) return element("td", {className: "soft"}, key === "occupancy" && "unknown");
    return element("td", {className: unit, title: unit === "text" ? value : ""}, colour ? swatch(colour) : null, formats[unit](value),
        unit === "share" && meter(value));
  }

  select(tab) {
    for (const each of byId("tabs").children) each.ariaSelected = each === tab;
  }

  show(table) {
    this.select(table.tab);
    const rows = this.summary[table.key], places = this.order(table);
    const isOneDevice = new Set(this.summary.devices.map(device => device.name)).size === 1;
    const columns = table.columns.filter(({key}) => !(key === "device" && isOneDevice) && (key === "occupancy" || rows.some(row => row[key] !== null)));
    const heading = column => element("th", {
      className: column.unit, tabIndex: 0, ariaSort: table.sorted !== column ? null : table.ascending ? "ascending" : "descending",
      onclick: () => this.sortBy(table, column), onkeydown: ({key}) => void (key === "Enter" && this.sortBy(table, column)),
    }, column.title);
    const line = place => element("tr", {onclick: () => this.onRow(table.key, place)}, ...columns.map(column => this.cell(rows[place], column)));
    byId("table").replaceChildren(element("div", {},
        element("table", {}, element("thead", {}, element("tr", {}, ...columns.map(heading))), element("tbody", {}, ...places.slice(0, MOST_ROWS).map(line))),
        rows.length > MOST_ROWS && element("p", {className: "more soft"}, `${formats.count(rows.length - MOST_ROWS)} more rows; sort to bring them up.`)));
  }
}
