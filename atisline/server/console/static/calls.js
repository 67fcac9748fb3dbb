// Calls: the charts, and every call.

import { get, paged, searchBox, watch } from "./api.js";
import { charts, givingUp, OUTCOMES } from "./charts.js";
import { badge, clock, empty, fill, h, heading, moment, optionsOf, select, table, words } from "./dom.js";

const CHART_POLL_MS = 15_000;
const PERIODS = [["1", "Last 24 hours"], ["7", "Last 7 days"], ["30", "Last 30 days"]];

export async function callsView(signal) {
  let question = "";
  const [figures, ranking, filter] = [h("div.charts"), h("div"), h("span")];
  const period = select("Period", PERIODS, "7", () => redraw());
  const search = searchBox("Search by words, city or call id", () => list.restart());
  const outcome = select("Outcome", optionsOf("Any outcome", OUTCOMES), "", () => narrowTo(""));
  const query = () => ({ search: search.value, outcome: outcome.value, question });

  function narrowTo(name) {
    question = name;
    if (name) outcome.value = "abandoned";
    fill(filter, name && h("button", { onclick: () => (narrowTo(""), search.focus()) }, `At “${words(name)}” `, h("span", { "aria-label": "remove" }, "×")));
    return list.restart();
  }

  function render(calls) {
    if (!calls.length) return empty(Object.values(query()).some(Boolean) ? "No call matches." : "No calls yet. They appear here as soon as they begin.");
    return table("Calls", ["Began", "Caller’s first words", "Outcome", "From", "#Turns", "#Length"], calls.map(row), "stacked");
  }

  function draw({ periods, given_up_at: givenUp }) {
    fill(figures, charts(periods, Number(period.value)));
    fill(ranking, givingUp(givenUp, narrowTo));
  }

  const [list, redraw] = await Promise.all([
    paged(signal, { path: "calls", query, key: "position", render }),
    watch(signal, () => get("statistics", { days: period.value }), draw, CHART_POLL_MS),
  ]);
  const calls = h("section.card", { "aria-label": "All calls" }, h("div.row", search, outcome, filter), list.element);
  return [heading("Calls", "Live and past calls, from every front end.", period), figures, h("div.records", calls, ranking)];
}

function row(call) {
  const { origin, destination } = call.gathered;
  const notes = [origin && destination && `${origin} to ${destination}`, call.rejected > 0 && `${call.rejected} rejected`];
  return [
    h("span.whole", moment(call.began_at)),
    [h("a.clipped", { href: `#/why/${call.id}` }, call.opening || "(no words)"), h("small", notes.filter(Boolean).join(" · "))],
    [badge(call.outcome), call.outcome === "abandoned" && h("small", `at ${words(call.question)}`)],
    [call.front_end, h("small.clipped", call.caller)],
    call.turns,
    clock(call.seconds),
  ];
}
