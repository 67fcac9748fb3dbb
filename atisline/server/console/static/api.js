// Talking to the server's API.

import { fill, h } from "./dom.js";

const TOKEN_KEY = "atisline-token";
const POLL_MS = 2000;
const PAGE = 25;
const TYPING_MS = 200;

class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export function token() {
  return localStorage.getItem(TOKEN_KEY) ?? "";
}

export function keepToken(value) {
  if (value) localStorage.setItem(TOKEN_KEY, value);
  else localStorage.removeItem(TOKEN_KEY);
}

function authorization() {
  return { Authorization: `Bearer ${token().replace(/[^ -~]/g, "?")}` };
}

/** What the line says of itself, or nothing to one whom it does not trust. */
export const line = { currency: "USD" };

export async function readLine() {
  const response = await fetch("healthz", { headers: authorization() }).catch(() => null);
  Object.assign(line, await response?.json().catch(() => null));
}

export function money(amount) {
  if (amount === null) return "on request";
  const format = { style: "currency", currency: line.currency, trailingZeroDisplay: "stripIfInteger" };
  return Number(amount).toLocaleString(undefined, format);
}

export async function request(path, { method = "GET", query = {}, body } = {}) {
  const given = Object.entries(query).filter(([, value]) => value !== "" && value != null);
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
    method,
    headers: { ...authorization(), "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "The server cannot be reached. Is atisline serve still running?");
  });
  if (response.ok) return response;
  const { detail = response.statusText } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, `The server refused: ${detail[0]?.msg ?? detail}.`);
}

export async function get(path, query) {
  return (await request(path, { query })).json();
}

/** A plain link could not carry the token. */
export async function download(name, query) {
  const href = URL.createObjectURL(await (await request(name, { query })).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Keep showing what `load` gives, until the signal aborts. Returns a way to refresh it now. */
export async function watch(signal, load, show, everyMs = POLL_MS) {
  let last, latest = 0, hasFailed = false;
  async function refresh() {
    const mine = ++latest;
    const data = await load();
    if (signal.aborted || mine !== latest || JSON.stringify(data) === last) return;
    last = JSON.stringify(data);
    show(data);
  }
  async function poll() {
    if (signal.aborted) return;
    try {
      if (!document.hidden) await refresh();
      if (hasFailed) dispatchEvent(new Event("recovered"));
      hasFailed = false;
    } catch (error) {
      hasFailed = true;
      if (!signal.aborted) reportError(error);
    }
    setTimeout(poll, everyMs);
  }
  await refresh();
  setTimeout(poll, everyMs);
  return refresh;
}

/** A list in pages, the latest first. `key` names the field that the next page starts before. */
export async function paged(signal, { path, query = () => ({}), key, render, size = PAGE }) {
  const element = h("div");
  let starts = [];
  const load = async () => ({
    query: query(),
    page: starts.length,
    items: await get(path, { ...query(), before: starts.at(-1), limit: size + 1 }),
  });
  const turn = (text, isPossible, next) =>
    h("button", { disabled: !isPossible, onclick: () => ((starts = next()), refresh()) }, text);
  function show({ items }) {
    const [shown, hasMore] = [items.slice(0, size), items.length > size];
    const pager = h(
      "div.row.pager",
      turn("Newer", starts.length > 0, () => starts.slice(0, -1)),
      h("span.muted", `Page ${starts.length + 1}`),
      turn("Older", hasMore, () => [...starts, shown.at(-1)[key]]),
    );
    fill(element, render(shown), (hasMore || starts.length > 0) && pager);
  }
  const refresh = await watch(signal, load, show);
  return { element, refresh, restart: () => ((starts = []), refresh()) };
}

export function searchBox(label, onsearch) {
  let timer;
  const oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(onsearch, TYPING_MS);
  };
  return h("input.grow", { type: "search", "aria-label": label, placeholder: label, maxlength: 200, oninput });
}
