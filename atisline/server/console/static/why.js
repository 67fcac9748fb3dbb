// Why: one call's transcript, and how each reply came about.

import { get, request, watch } from "./api.js";
import { badge, card, clock, empty, facts, fill, h, heading, meter, moment, percent, shown, sum, table, words } from "./dom.js";

const LEAD = "What the line heard, what it made of it, and where the time went.";
const STAGES = {
  pause: "Silence before decoding",
  recognition: "Recognition",
  understanding: "Understanding",
  dialog: "Dialog",
  database: "Database",
  patience: "Waiting for more words",
  voice: "Voice",
};

export async function whyView(signal, id, number) {
  id ||= (await get("calls", { limit: 1 }))[0]?.id;
  if (!id) return [heading("Why", LEAD), h("div.card", empty(["No calls yet. ", h("a", { href: "#/call" }, "Make one"), ", and each of its turns is explained here."]))];
  const [top, list, detail, gathered] = [h("div"), h("div.turns"), h("div.stack"), h("div")];
  let explained;

  function show(call) {
    columns.hidden = !call;
    if (!call) return fill(top, heading("Why", LEAD), h("div.card", empty("This call is not in the records. It may have been deleted, or have expired.")));
    const turns = call.transcript;
    const turn = turns.find((each) => `${each.number}` === number) ?? turns.find((each) => each.understood) ?? turns[0];
    function choose(event, chosen) {
      event.preventDefault();
      number = `${chosen.number}`;
      history.replaceState(null, "", event.currentTarget.href);
      show(call);
      if (detail.offsetTop > list.offsetTop + list.offsetHeight) detail.scrollIntoView();
    }
    const about = [moment(call.began_at), clock(call.seconds), call.front_end, call.caller, call.id];
    const remove = h("button", { disabled: call.outcome === "live", onclick: () => deleteCall(id) }, "Delete call");
    fill(top, heading(["Why ", badge(call.outcome)], about.filter(Boolean).join(" · "), remove));
    fill(list, turns.map((each) => turnLink(id, each, each === turn, choose)));
    fill(gathered, Object.keys(call.gathered).length ? facts(call.gathered) : empty("Nothing."));
    if (turn && explained !== turn.number) fill(detail, explanation(id, turn));
    explained = turn?.number;
  }

  const left = h("div.stack", card("Transcript", list), card("Gathered", gathered));
  const columns = h("div.columns", { hidden: true }, left, detail);
  const load = () => get(`calls/${encodeURIComponent(id)}`).catch((error) => ([404, 422].includes(error.status) ? null : Promise.reject(error)));
  await watch(signal, load, show);
  return [top, columns];
}

async function deleteCall(id) {
  if (!confirm("Delete this call, with its recordings and its labels?")) return;
  await request(`calls/${id}`, { method: "DELETE" });
  location.hash = "#/calls";
}

function said(turn) {
  return { keys: `Keys ${turn.keys}`, silence: "(silence)", none: null }[turn.kind] ?? turn.understood?.text;
}

function turnLink(id, turn, isChosen, choose) {
  return h(
    "a.turn",
    { href: `#/why/${id}/${turn.number}`, "aria-current": isChosen && "true", onclick: (event) => choose(event, turn) },
    h("span.muted.time", clock(turn.seconds)),
    h("span", said(turn) && h("strong", said(turn), " ", turn.trouble && badge(turn.trouble)), h("span.muted.reply", turn.reply)),
  );
}

function explanation(id, turn) {
  const { understood } = turn;
  return [
    understood ? meaning(id, turn) : card("No words", empty(turn.kind === "none" ? "The line spoke first." : `${said(turn)}: nothing had to be recognized.`)),
    understood && h("div.halves", card("Leading acts", acts(understood)), card("Slots", slots(understood))),
    understood && card("N-best list", hypotheses(understood.hypotheses)),
    Object.keys(turn.milliseconds).length > 0 && card("Where the time went", timing(turn.milliseconds)),
    card("SQL", turn.statements.length ? turn.statements.map(statement) : empty("This reply needed no query.")),
  ];
}

/** The sentence's tokens in runs, each with its slot or none. */
export function tagged(text, tags) {
  const runs = [];
  text.split(" ").forEach((token, at) => {
    if (tags[at]?.startsWith("I-") && runs.length) runs.at(-1).text += ` ${token}`;
    else runs.push({ text: token, slot: tags[at]?.slice(2) });
  });
  return h("span.tagged", runs.map((run) => [run.slot ? h("mark", run.text, " ", h("small", words(run.slot))) : run.text, " "]));
}

export function listenButton(id, turn) {
  async function onclick({ currentTarget: button }) {
    const sound = await (await request(`calls/${id}/turns/${turn.number}/audio`)).blob();
    const player = h("audio", { controls: true, autoplay: true, src: URL.createObjectURL(sound), "aria-label": "The caller" });
    button.replaceWith(player);
    player.focus();
  }
  return turn.has_audio && h("button", { type: "button", onclick }, "Listen");
}

function meaning(id, turn) {
  const { text, tags, act, accepted, confidence, hypotheses } = turn.understood;
  return card(
    turn.kind === "speech" ? "Heard" : "Typed",
    h("p.sentence", tagged(text, tags)),
    facts({
      act: words(act),
      verdict: accepted ? "accepted" : "rejected",
      confidence: percent(confidence),
      verification: hypotheses[0]?.scores.verification.toFixed(2) ?? "–",
      ...(turn.asked && { in_answer_to: words(turn.asked) }),
      ...(turn.interrupted && { interrupted: true }),
    }),
    h("p.bubble.line", h("span.unseen", "The reply: "), turn.reply),
    h("div.row", h("a.button", { href: `#/teach/${id}/${turn.number}` }, "Label this turn"), listenButton(id, turn)),
  );
}

function share(probability) {
  return h("span.share", meter(probability), percent(probability));
}

function acts({ leading_acts: leading, act, confidence }) {
  const rows = (leading.length ? leading : [[act, confidence]]).map(([name, probability]) => [words(name), share(probability)]);
  return table("Leading acts", ["Act", "#Probability"], rows);
}

function slots({ slots, slot_confidence: confidences, runners_up: others }) {
  const rival = ([value, probability]) => h("small", `or ${shown(value)}, ${percent(probability)}`);
  const row = ([name, value]) => [words(name), [shown(value), others[name]?.slice(0, 2).map(rival)], share(confidences[name])];
  const rows = Object.entries(slots).map(row);
  return rows.length ? table("Slots", ["Slot", "Value", "#Confidence"], rows) : empty("No slot was found.");
}

function hypotheses(list) {
  const fragment = (classes) => (text, at) => h("span.fragment", text, at in classes && h("sub", h("span.unseen", " class "), classes[at]));
  const row = ({ text, fragments, classes, act, scores }) => [
    [h("div", text), h("div.fragments", fragments.map(fragment(classes)))],
    words(act),
    ...[scores.acoustic, scores.language, scores.ffcmm].map((score) => score.toFixed(1)),
    scores.verification.toFixed(2),
  ];
  const columns = ["Words, fragments and classes", "Act", "#Acoustic", "#Language", "#FFCMM", "#Verification"];
  return table("N-best list", columns, list.map(row), "nbest");
}

function timing(milliseconds) {
  const total = sum(Object.values(milliseconds));
  let start = 0;
  function row([stage, part]) {
    const bar = h("span.span", { "--start": start / total, "--share": part / total });
    start += part;
    return h("li", h("span", STAGES[stage] ?? stage), bar, h("span.number", `${part.toFixed(part < 10 ? 1 : 0)} ms`));
  }
  const whole = h("li", h("strong", "Until the first sound"), h("span"), h("strong.number", `${total.toFixed(0)} ms`));
  return h("ol.waterfall", Object.entries(milliseconds).filter(([, part]) => part > 0).map(row), whole);
}

function statement({ sql, parameters, milliseconds }) {
  const subject = sql.match(/(?:FROM|INTO|UPDATE) (\w+)/)?.[1] ?? "";
  return h(
    "details",
    h("summary", h("code", `${sql.split(" ")[0]} ${subject}`), h("span.muted", ` ${milliseconds.toFixed(1)} ms`)),
    h("pre", sql, "\n\n-- ", parameters ?? "The values are not kept."),
  );
}
