// The charts of the Calls view.

import { card, counted, empty, h, local, meter, percent, sum, words } from "./dom.js";

export const OUTCOMES = ["completed", "transferred", "abandoned", "failed", "live"];

const milliseconds = (value) => (Number.isFinite(value) ? `${Math.round(value).toLocaleString()} ms` : "–");

export function charts(periods, days) {
  const total = (count) => (some) => sum(some.map(count));
  const calls = total((period) => sum(Object.values(period.calls)));
  const ended = (some) => calls(some) - total((period) => period.calls.live ?? 0)(some);
  const ratio = (above, below) => (some) => total(above)(some) / below(some);
  const name = ({ start }) => local(start, days === 1 ? { hour: "numeric" } : { month: "short", day: "numeric" });

  function chart(title, unit, measure, format, { top, parts = () => null } = {}) {
    const values = periods.map((period) => measure([period]));
    top ??= Math.max(...values.filter(Number.isFinite), 0);
    const told = periods.map((period, at) => `${name(period)}: ${format(values[at])}`);
    const bar = (period, at) => h("span", { title: told[at] }, h("span.bar", { "--share": values[at] / top || 0 }, parts(period)));
    return card(
      title,
      h("p.figure", format(measure(periods)), " ", h("small", unit)),
      h("div.bars", { role: "img", "aria-label": told.join("; "), "data-top": top ? format(top) : "" }, periods.map(bar)),
      h("div.axis", { "aria-hidden": "true" }, h("span", name(periods[0])), h("span", name(periods.at(-1)))),
    );
  }

  const legend = OUTCOMES.map((outcome) => h(`span.${outcome}`, outcome));
  const parts = (period) => OUTCOMES.map((outcome) => h(`span.${outcome}`, { "--count": period.calls[outcome] ?? 0 }));
  return [
    chart("Volume", "calls", calls, (count) => count.toLocaleString(), { parts }),
    chart("Completion", "of ended calls", ratio((p) => p.calls.completed ?? 0, ended), percent, { top: 1 }),
    chart("Reply delay", "on average", ratio((p) => p.delay_ms, total((p) => p.replies)), milliseconds),
    chart("Rejection", "of turns", ratio((p) => p.rejected, total((p) => p.turns)), percent),
    h("p.legend", { "aria-hidden": "true" }, "Volume by outcome:", legend),
  ];
}

export function givingUp(counts, onchoose) {
  const most = Math.max(...Object.values(counts));
  const row = ([question, count]) =>
    h(
      "button.quiet",
      { onclick: () => onchoose(question), "aria-label": `${words(question)}: show ${counted(count, "call")}`, "data-key": question },
      h("span", words(question)),
      meter(count / most),
      h("span.number", count.toLocaleString()),
    );
  const rows = Object.entries(counts).map(row);
  return card("Where callers give up", rows.length ? h("div.ranking", rows) : empty("No caller has given up."));
}
