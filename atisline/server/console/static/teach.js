// Teach: label troubled turns, retrain, and choose the live model.

import { download, get, paged, request, watch } from "./api.js";
import { badge, card, counted, empty, fill, h, heading, moment, optionsOf, select, sum, table, words } from "./dom.js";
import { labelForm } from "./labelling.js";
import { tagged } from "./why.js";

const PAGE = 6;
const TROUBLES = ["rejected", "doubtful", "corrected"];
const SENTENCES = {
  held_out_labels: ["New labels, held out", "Left out of a trial training"],
  held_out_line: ["The line’s sentences, held out", "Wordings that neither model was trained on"],
  labels: ["All your labels", "Trained on, so no test of new sentences"],
};

const keyOf = (item) => item && `${item.call_id}/${item.turn.number}`;

export async function teachView(signal, callId, number) {
  let teaching, queued = [], editing = null;
  const [editor, models, news] = [h("div"), h("div"), h("p.muted", { role: "status" })];
  const waiting = h("span.muted.grow");
  const trouble = select("Kind of trouble", optionsOf("Every kind", TROUBLES), "", () => queue.restart());

  function edit(item, { focus = true } = {}) {
    editing = item;
    fill(editor, labelForm(item, teaching, done));
    for (const button of queue.element.querySelectorAll(".turn")) button.ariaCurrent = button.dataset.key === keyOf(item);
    if (focus) editor.querySelector("input").focus();
  }

  async function done(text) {
    await Promise.all([queue.refresh(), labels.restart(), refresh()]);
    news.textContent = text;
    edit(queued[0] ?? null);
  }

  function renderQueue(items) {
    queued = items;
    const button = (item) =>
      h(
        "button.turn",
        { "data-key": keyOf(item), "aria-current": `${keyOf(item) === keyOf(editing)}`, onclick: () => edit(item) },
        h("span.clipped", item.turn.understood.text),
        badge(item.turn.trouble),
      );
    return items.length ? h("div.turns.queue", items.map(button)) : empty("Nothing waits. Turns that were rejected, doubtful or corrected come here.");
  }

  function renderLabels(items) {
    const remove = async ({ id }) => (await request(`labels/${id}`, { method: "DELETE" }), labels.refresh(), refresh());
    const row = (label) => [
      tagged(label.text, label.tags),
      words(label.act),
      h("button.quiet", { "aria-label": `Delete the label of “${label.text}”`, onclick: () => remove(label) }, "Delete"),
    ];
    const exporter = h("div.row", h("button", { onclick: () => download("labels.jsonl") }, "Export as a corpus file"));
    return items.length ? [table("Labels", ["Sentence", "Act", "#Action"], items.map(row)), exporter] : empty("No labels yet.");
  }

  function showTeaching(data) {
    teaching = data;
    waiting.textContent = `${counted(sum(Object.values(data.queue)), "turn")} waiting`;
    fill(models, modelPanel(data, async (...change) => (await request(...change), refresh())));
  }

  const [queue, labels, refresh, call] = await Promise.all([
    paged(signal, { path: "queue", query: () => ({ trouble: trouble.value }), key: "id", render: renderQueue, size: PAGE }),
    paged(signal, { path: "labels", key: "id", render: renderLabels, size: PAGE }),
    watch(signal, () => get("teaching"), showTeaching),
    callId && get(`calls/${encodeURIComponent(callId)}`),
  ]);
  const turn = call?.transcript.find((each) => `${each.number}` === number && each.understood);
  edit(turn ? { call_id: callId, turn } : (queued[0] ?? null), { focus: false });
  return [
    heading("Teach", "Label what the line got wrong, retrain it, and put the new model live.", h("button", { onclick: () => edit(null) }, "Add a sentence")),
    h("div.columns.even", card("Queue", h("div.row", waiting, trouble), queue.element), card("Label", editor, news)),
    h("div.columns.even", card("Labels", labels.element), card("Models", models)),
  ];
}

function modelPanel({ labels, has_new_labels: isNew, progress, failure, models, model_in_use: inUse }, change) {
  const liveId = models.find((model) => model.is_live)?.id ?? null;
  const isTraining = progress !== null;

  function entry(id, title, about, scores) {
    const state = id === inUse ? badge("live") : badge("doubtful", "going live…");
    const putLive = () => change("teaching/live", { method: "PUT", body: { id } });
    const remove = () => confirm(`Delete ${title}?`) && change(`teaching/models/${id}`, { method: "DELETE" });
    const buttons = [
      id !== null && h("button.quiet", { onclick: remove }, "Delete"),
      id > liveId ? h("button.primary", { onclick: putLive }, "Put live") : h("button", { onclick: putLive }, "Roll back to this"),
    ];
    const top = h("div.row", h("div.grow", h("h3", title), h("small", about)), id === liveId ? state : buttons);
    return h("div.model", { role: "group", "aria-label": title }, top, scores && scoreTable(scores));
  }

  const retrain = () => change("teaching/models", { method: "POST" });
  const advice = labels ? `${counted(labels, "label")}${isNew ? ", not all taught yet" : ", all in the latest model"}.` : "Label a turn first.";
  return [
    h(
      "div.row",
      h(`button.${isNew ? "primary" : ""}`, { disabled: isTraining || !labels, onclick: retrain }, "Retrain"),
      isTraining ? [h("progress.grow", { value: progress, "aria-label": "Training" }), h("span.muted", "Training. Calls go on.")] : h("span.muted", advice),
    ),
    failure && h("p.notice.bad", `Training failed: ${failure}.`),
    models.map((model, at) =>
      entry(model.id, `Model ${model.id}`, `${moment(model.created_at)} · ${counted(model.label_ids.length, "label")}`, (at === 0 || model.is_live) && model.scores),
    ),
    entry(null, "The line’s own model", "Trained on its sentence files alone"),
  ];
}

function scoreTable(scores) {
  function change(before, after, count) {
    const share = (right) => `${Number(((100 * right) / count).toFixed(1))}%`;
    return h("span.whole", h("span.muted", share(before), h("span", { "aria-label": " before, and now " }, " → ")), h("strong", share(after)));
  }
  const row = (score) => [
    [SENTENCES[score.sentences][0], h("small", `${SENTENCES[score.sentences][1]} (${score.count})`)],
    change(score.acts_before, score.acts_after, score.count),
    change(score.whole_before, score.whole_after, score.count),
  ];
  return table("Accuracy before and after", ["Sentences", "#Act right", "#Act and slots right"], scores.filter(({ count }) => count).map(row), "stacked");
}
