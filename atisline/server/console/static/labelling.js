// The form in which a sentence gets its act and slots.

import { request } from "./api.js";
import { badge, fill, h, optionsOf, percent, select, words } from "./dom.js";
import { listenButton } from "./why.js";

const tokensOf = (text) => text.split(/\s+/).filter(Boolean);

/** For a queued turn, or with null for a new sentence. `done` is told what became of it. */
export function labelForm(item, { acts, slots }, done) {
  const understood = item?.turn.understood ?? { text: "", tags: [] };
  const text = h("input", { id: "words", value: understood.text, required: true, maxlength: 2000, autocomplete: "off", oninput: retag });
  const act = select("Act", optionsOf("Choose…", acts), understood.accepted ? understood.act : "");
  Object.assign(act, { id: "act", required: true });
  const tokens = h("div.tokens");
  let pickers = [];

  function showTokens(slotOf) {
    pickers = tokensOf(text.value).map((token, at) => {
      const picker = select(`Slot of “${token}”`, optionsOf("–", slots), slotOf(token, at));
      return { token, picker };
    });
    fill(tokens, pickers.map(({ token, picker }) => h("label.token", h("span", token), picker)));
  }

  function retag() {
    const earlier = [...pickers];
    showTokens((token) => {
      const at = earlier.findIndex((each) => each.token === token);
      return at < 0 ? "" : earlier.splice(at, 1)[0].picker.value;
    });
  }

  async function onsubmit(event) {
    event.preventDefault();
    const chosen = pickers.map(({ picker }) => picker.value);
    const tags = chosen.map((slot, at) => (slot ? `${slot === chosen[at - 1] ? "I" : "B"}-${slot}` : "O"));
    const turn = item && { call_id: item.call_id, number: item.turn.number, asked: item.turn.asked };
    await request("labels", { method: "POST", body: { text: tokensOf(text.value).join(" "), act: act.value, tags, ...turn } });
    await done("The label is saved.");
  }

  async function dismiss() {
    await request(`queue/${item.call_id}/${item.turn.number}`, { method: "DELETE" });
    await done("The turn is dismissed.");
  }

  showTokens((_, at) => understood.tags[at]?.slice(2));
  return h(
    "form.label-form",
    { onsubmit },
    item && context(item),
    h("label", { for: "words" }, item ? "Words (correct them if they were misheard)" : "Words"),
    text,
    h("label", { for: "act" }, "Act"),
    act,
    h("fieldset", h("legend", "Slots"), tokens),
    h(
      "div.row",
      h("button.primary", "Save label"),
      item?.turn.trouble && h("button", { type: "button", onclick: dismiss }, "Dismiss"),
      item && listenButton(item.call_id, item.turn),
    ),
  );
}

function context({ call_id: id, turn }) {
  const { act, confidence } = turn.understood;
  return h(
    "p.muted",
    turn.trouble && [badge(turn.trouble), " "],
    turn.asked ? `In answer to ${words(turn.asked)}, the` : "The",
    ` line’s best guess was ${words(act)}, at ${percent(confidence)}. `,
    h("a", { href: `#/why/${id}/${turn.number}` }, "Why?"),
  );
}
