// Bookings: search and export.

import { download, money, paged, searchBox } from "./api.js";
import { badge, DAY, empty, h, heading, local, moment, optionsOf, select, table, TIME } from "./dom.js";

const STATUSES = ["confirmed", "requested", "cancelled", "archived"];

export async function bookingsView(signal) {
  const search = searchBox("Search by code, surname or phone", () => list.restart());
  const status = select("Status", optionsOf("Any status", STATUSES), "", () => list.restart());
  const query = () => ({ search: search.value, status: status.value });

  function render(bookings) {
    if (!bookings.length) return empty(search.value || status.value ? "No booking matches." : "No bookings yet.");
    return table("Bookings", ["Code", "Passenger", "Flights", "Status", "Made", "#Seats", "#Total"], bookings.map(row), "stacked");
  }

  const list = await paged(signal, { path: "bookings", query, key: "code", render });
  const exporter = h("button", { onclick: () => download("bookings.csv", query()) }, "Export CSV");
  return [
    heading("Bookings", "What callers have booked, the latest first.", exporter),
    h("section.card", { "aria-label": "All bookings" }, h("div.row", search, status), list.element),
  ];
}

function row(booking) {
  const flight = (leg) =>
    h("div", `${leg.airline} ${leg.number} · ${leg.origin}–${leg.destination}`, h("small", `${local(leg.departs, { ...DAY, ...TIME })} · ${leg.cabin}`));
  return [
    h("code", booking.code),
    [h("span.name", booking.surname), !booking.surname_confirmed && badge("doubtful", "name unconfirmed"), h("small", booking.phone)],
    booking.flights.map(flight),
    [badge(booking.status), " ", booking.disruption && badge(booking.disruption), booking.demonstration && h("small", "demonstration")],
    h("span.whole", moment(booking.created_at)),
    booking.passengers,
    money(booking.total),
  ];
}
