// Building elements. Strings only ever become text nodes, so what callers say stays text.

/** h("a.chip", { href, onclick }, ...children). Properties named --x are CSS variables. */
export function h(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key.startsWith("--")) element.style.setProperty(key, value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** Replace what an element holds. The keyboard's focus stays on the control that had it. */
export function fill(element, ...children) {
  const identity = (control) => control.dataset.key ?? control.getAttribute("href") ?? control.textContent;
  const focused = element.contains(document.activeElement) ? identity(document.activeElement) : null;
  element.replaceChildren(...present(children));
  if (!focused) return;
  const controls = [...element.querySelectorAll("a, button, select, input")];
  controls.find((control) => identity(control) === focused)?.focus({ preventScroll: true });
}

function present(children) {
  return children.flat(Infinity).filter((child) => child != null && child !== false);
}

export function card(title, ...children) {
  return h("section.card", { "aria-label": title }, h("h2", title), children);
}

export function heading(title, lead, ...tools) {
  return h("div.heading", h("div", h("h1", title), h("p.muted", lead)), h("div.row", tools));
}

export function empty(text) {
  return h("p.empty", text);
}

export function badge(kind, text = words(kind)) {
  return h(`span.badge.${kind}`, text);
}

/** A column named "#Fare" holds numbers. On a phone, a "stacked" table's rows become blocks. */
export function table(label, columns, rows, kind = "") {
  const names = columns.map((column) => column.replace("#", ""));
  const style = (at) => (columns[at].startsWith("#") ? "number" : "");
  const cell = (content, at) => h(`td.${style(at)}`, { "data-name": names[at] }, h("div", content));
  return h(
    "div.scroll",
    { role: "group", "aria-label": label, tabindex: 0 },
    h(
      `table.${kind}`,
      h("thead", h("tr", names.map((name, at) => h(`th.${style(at)}`, { scope: "col" }, name)))),
      h("tbody", rows.map((row) => h("tr", row.map(cell)))),
    ),
  );
}

export function select(label, options, chosen, onchange) {
  const option = ([value, text]) => h("option", { value, selected: value === chosen }, text);
  return h("select", { "aria-label": label, onchange }, options.map(option));
}

/** Options for `select`: a blank one that reads `blank`, and then the names. */
export function optionsOf(blank, names) {
  return [["", blank], ...names.map((name) => [name, words(name)])];
}

export function meter(share) {
  return h("span.meter", { "--share": share, "aria-hidden": "true" });
}

export function facts(values) {
  const fact = ([name, value]) => h("div", h("dt", words(name)), h("dd", shown(value)));
  return h("dl.facts", Object.entries(values).map(fact));
}

export function shown(value) {
  if (/^\d{4}-\d\d-\d\d$/.test(value) && Date.parse(value)) {
    return local(`${value}T00:00`, value.startsWith(new Date().getFullYear()) ? DAY : { ...DAY, year: "numeric" });
  }
  return typeof value === "boolean" ? (value ? "yes" : "no") : String(value);
}

export function words(name) {
  return name.replaceAll("_", " ");
}

export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return Number.isFinite(share) ? `${Math.round(100 * share)}%` : "–";
}

export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

export function counted(count, noun) {
  return `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
}

export function clock(seconds) {
  return `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

const formats = new Map(); // making one costs far more than using it

function format(date, parts) {
  const key = JSON.stringify(parts);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(undefined, parts));
  return formats.get(key).format(date);
}

export function moment(iso) {
  return format(new Date(iso), { month: "short", day: "numeric", ...TIME });
}

/** As the clock reads where it happens, whatever the browser's zone. */
export function local(iso, parts) {
  return format(new Date(`${iso.slice(0, 16)}Z`), { ...parts, timeZone: "UTC" });
}

export const DAY = { weekday: "short", month: "short", day: "numeric" };
export const TIME = { hour: "numeric", minute: "2-digit" };
