// The labelling card. It sends one action at a time, and shows the next item only once the server has saved it.

import { button, element, key, titled } from "./dom.js";
import { Item } from "./item.js";
import { FIELDS, command, fillLegend, legend } from "./keys.js";
import { Outbox } from "./outbox.js";

/** Nobody has read an item this soon after it appeared, so a press within this time was meant for the one before. */
const GLANCE_MS = 250;
const PATIENCE_MS = 3000;

const NO_ANSWER =
  "Unconfirmed: the server has not answered. This page goes on by itself when the server is back. " +
  "If it does not, check that the server is running, and reload the page.";
const CLOSED_UNSAVED = "The connection was lost, so your last label may not have been saved. Open that answer again to check.";

const cards = new WeakMap();

/** Streamlit calls this with the data of every rerun, and the function that it returns when the card goes. */
export default function mount({ parentElement, data, setTriggerValue }) {
  if (!cards.has(parentElement)) cards.set(parentElement, new Card(parentElement));
  const card = cards.get(parentElement);
  card.update(data, (action) => setTriggerValue("action", action));
  return () => {
    card.close();
    cards.delete(parentElement);
  };
}

class Card {
  item = null;
  /** What is on the screen. */
  data = null;
  legend = legend();
  #status = element("div.j-status");
  #body = element("div.j-body");
  #message = element("div.j-message", { role: "status" });
  #listening = new AbortController();
  #lists = new MutationObserver((changes) => changes.forEach(({ target }) => this.#afterList(target)));
  #outbox = new Outbox();
  /** Takes a note that is begun while an undo is on its way, or while there is no item. */
  #earlyNote = element("textarea.j-note.j-early", { hidden: true, rows: 1, dir: "auto", placeholder: "Note for the item that Undo brings back" });
  /** What the server sent last. It is drawn once the rater has finished writing. */
  #latest = null;
  /** The last save that was sent, and the one that the store holds for the item on the screen. */
  #sent = null;
  #stored = null;
  /** The item that was labelled just before this one was drawn, with its data and its save. */
  #previous = null;
  #rerun;
  #lastFocus = null;
  #undos = 0;
  #byFinger = false;
  #timer;
  #poll;

  constructor(parent) {
    this.root = element("div.j-card", { tabIndex: -1 }, this.#status, this.#earlyNote, this.#body);
    parent.append(this.root);
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal: this.#listening.signal, capture: true });
    on(window, "keydown", (event) => this.#onKey(event));
    on(window, "pointerdown", (event) => (this.#byFinger = event.pointerType !== "mouse"));
    on(window, "mouseup", () => this.#byFinger || this.item?.excerpt.takeSelection());
    on(document, "selectionchange", () => this.#byFinger && this.item?.excerpt.followSelection());
    on(window, "click", (event) => this.#afterClick(event));
    on(this.root, "focusin", ({ target }) => (this.#lastFocus = target));
    on(this.root, "focusout", ({ target }) => target.matches(".j-note") && setTimeout(() => this.#afterNote()));
    on(window, "beforeunload", (event) => this.#stored && this.item.hasMoreThan(this.#stored) && event.preventDefault());
    // Another tab may have labelled this item meanwhile.
    on(document, "visibilitychange", () => document.hidden || (this.data.live && this.#refresh()));
    this.#lists.observe(document.body, { subtree: true, attributeFilter: ["aria-expanded"] });
  }

  close() {
    this.#listening.abort();
    this.#lists.disconnect();
    this.#outbox.close();
    if (this.data.closes && this.#outbox.awaited && this.#outbox.wasCutOff) warn(CLOSED_UNSAVED);
    clearTimeout(this.#timer);
    clearTimeout(this.#poll);
    this.root.remove();
  }

  update(data, send) {
    this.#outbox.send = send;
    // A dialog stands outside the element on which Streamlit sets the colour scheme.
    this.root.style.colorScheme = getComputedStyle(document.querySelector(".stApp")).colorScheme;
    if (data.rerun === this.#rerun) return;
    this.#rerun = data.rerun;
    const { receipt } = data;
    const kind = this.#outbox.awaited?.kind;
    const outcome = this.#outbox.hear(receipt);
    if (outcome === "awaited") return;
    const isNew = !this.#latest || identity(data) !== identity(this.#latest);
    const lost = outcome === "lost" && (kind === "save" || !isNew);
    this.#latest = data;
    if (lost) this.say("The server did not get that. Please press again.", true);
    else if (receipt?.message || isNew || kind) this.say(receipt?.message, receipt?.failed);
    if (receipt?.saved && this.#sent) [this.#stored, this.#sent] = [this.#sent, null];
    if (lost || receipt?.failed) this.#undos = 0;
    this.#drawStatus();
    if (!receipt) this.#afterList(document.activeElement);
    clearTimeout(this.#poll);
    if (data.waiting) this.#poll = setTimeout(() => this.#refresh(), PATIENCE_MS);
    if (receipt?.unconfirmed) this.#enter("unconfirmed");
    // A note that could not be added to its label stays on the screen.
    else if (this.#stored && (lost || receipt?.failed)) this.#glance();
    else this.#goOn();
    if (kind === "undo" && !this.#undos) this.#handOverEarlyNote();
    // Streamlit drops a value that is set while it is still handing over the data.
    if (this.#undos) setTimeout(() => this.#undoNext());
  }

  decide(decision) {
    if (this.takesPress() && this.item.grades.check()) this.#act({ kind: "save", ...this.item.label(decision) });
  }

  /** A note is for the item that the rater had in mind, which the screen may be about to show or have just left. */
  openNote() {
    if (this.#previous && !this.#outbox.awaited && (!this.item || this.root.dataset.state === "new")) {
      ({ data: this.data, item: this.item, stored: this.#stored } = this.#previous);
      this.#previous = null;
      this.#drawItem();
    }
    if (!this.item || this.#undos || this.#outbox.awaited?.kind === "undo") {
      this.#earlyNote.hidden = false;
      return this.#earlyNote.focus();
    }
    this.item.note.focus();
    if (this.#stored && !this.#outbox.awaited) this.#goOn();
  }

  move(kind) {
    if (!this.data.moves.includes(kind) || this.root.dataset.state === "unconfirmed") return;
    if (kind === "undo") {
      // An undo cannot come too early, so those that come while the server is busy wait their turn.
      this.#undos += 1;
      this.#undoNext();
    } else if (this.takesPress()) this.#act({ kind });
  }

  /** Each early press starts the wait again, so that a run of them labels nothing. */
  takesPress() {
    if (this.root.dataset.state === "new") this.#glance();
    return this.root.dataset.state === "ready";
  }

  /** Merely blurring a field would not do: a dialog gives the focus straight back to it. */
  takeKeys() {
    ((!this.#byFinger && this.item?.grades.field) || this.root).focus({ preventScroll: true });
  }

  say(text = "", failed = false) {
    this.#message.textContent = this.#message.title = text;
    this.#message.classList.toggle("j-failed", failed);
  }

  clearRefusal() {
    if (this.root.dataset.state === "ready" && this.#message.matches(".j-failed")) this.say();
  }

  /** Shows what the server sent last, but not before a note on this item is finished and stored. */
  #goOn() {
    const isNew = !this.data || identity(this.#latest) !== identity(this.data);
    if (this.item?.isWriting && (isNew || this.#stored)) {
      if (this.#stored) this.say("Your label is saved. Press Enter to add this note to it and go on.");
      return this.#enter("writing");
    }
    if (this.#stored && this.item.hasMoreThan(this.#stored)) {
      this.#enter("saving");
      return setTimeout(() => this.#amend());
    }
    const stored = this.#stored;
    if (isNew || stored) this.#previous = stored && { data: this.data, item: this.item, stored };
    [this.data, this.#stored] = [this.#latest, null];
    if (isNew) {
      this.item = this.data.task && new Item(this.data, this);
      this.#drawItem();
    }
    if (isNew || this.root.dataset.state !== "ready") this.#glance();
  }

  #amend() {
    if (this.#stored && !this.#outbox.awaited) this.#act({ ...this.#stored, ...this.item.remarks(), amends: true });
  }

  #afterNote() {
    this.#earlyNote.hidden = !this.#earlyNote.value && document.activeElement !== this.#earlyNote;
    if (this.root.dataset.state !== "writing" || this.item.isWriting) return;
    this.say(this.#latest.receipt?.message);
    this.#goOn();
  }

  #handOverEarlyNote() {
    if (!this.item || this.#earlyNote.hidden) return;
    this.item.addToNote(this.#earlyNote.value);
    if (document.activeElement === this.#earlyNote) this.item.note.focus();
    Object.assign(this.#earlyNote, { value: "", hidden: true });
  }

  #closeDialog() {
    this.root.closest("[role=dialog]")?.querySelector("button[aria-label=Close]")?.click();
  }

  #undoNext() {
    if (this.#outbox.awaited || !this.#undos) return;
    this.#undos -= 1;
    this.#act({ kind: "undo" });
  }

  #act(action) {
    const { rater, task, seen } = this.data;
    this.#outbox.post({ rater, key: task?.key, seen, on_main: Boolean(task?.pair && !task.pair.axis), ...action });
    this.#sent = action.kind === "save" ? action : null;
    if (!action.amends) this.#stored = this.#previous = null;
    this.#enter("saving", PATIENCE_MS, () => this.say(NO_ANSWER, true));
  }

  #refresh() {
    this.#outbox.refresh(this.data.rater);
  }

  #glance() {
    this.#enter("new", GLANCE_MS, () => {
      this.#enter("ready");
      if (this.data.closes && this.#previous) this.#closeDialog();
    });
  }

  #enter(state, delay, then) {
    this.root.dataset.state = state;
    for (const label of this.root.querySelectorAll(".j-label, .j-skip")) label.ariaDisabled = String(state !== "ready");
    clearTimeout(this.#timer);
    if (then) this.#timer = setTimeout(then, delay);
  }

  #onKey(event) {
    // Streamlit's notice of a lost connection takes the focus, even from a note that is being typed.
    const isElsewhere = event.target.closest?.("[role=dialog]")?.contains(this.root) === false;
    const run = !event.isComposing && !(isElsewhere && this.#lastFocus?.matches(".j-note")) && command(event, this);
    if (!run) return;
    event.preventDefault();
    // Streamlit has shortcuts of its own.
    event.stopPropagation();
    run();
  }

  /** What was clicked would keep the keys for itself. Whoever came to it by Tab keeps their place. */
  #afterClick({ target, detail }) {
    const handsBack = target.closest?.(".j-card, .st-key-filters :is(label, button:not([aria-haspopup]))");
    if (!detail || !handsBack || target.closest(FIELDS)) return;
    // A label focuses its box only after the click.
    if (!this.root.contains(target)) setTimeout(() => document.activeElement.ariaExpanded === "true" || this.takeKeys());
    else if (!this.#byFinger || document.activeElement.matches(FIELDS)) this.takeKeys();
  }

  /** Once a list has closed, the number keys would go on typing in its field. */
  #afterList(target) {
    if (target === document.activeElement && target.matches("[role=combobox]:not([aria-expanded=true])")) this.takeKeys();
  }

  #drawStatus() {
    const { text = "", aside = "", share = null } = this.#latest.status ?? {};
    const bar = share === null ? [] : [element("progress", { value: share, ariaLabel: "Labelled" })];
    this.#status.replaceChildren(element("span.j-count", {}, text), this.#message, element("span.j-aside", {}, aside), ...bar);
  }

  #drawItem() {
    const { task, moves, empty } = this.data;
    const move = (kind) => button(`j-move.j-${kind}`, () => this.move(kind), key(kind[0]), titled(kind));
    this.root.dataset.key = task?.key ?? "";
    this.#body.classList.toggle("j-paired", Boolean(task?.pair));
    if (!this.item) {
      const lines = empty.map((line, index) => element(index ? "p" : "h2", {}, line));
      return this.#body.replaceChildren(element("div.j-notice", {}, lines, moves.includes("undo") && move("undo")));
    }
    const rail = element("div.j-rail", {}, this.item.controls, element("div.j-moves", {}, moves.map(move)), this.legend);
    const hadKeys = this.root.contains(document.activeElement) || this.root.closest("[role=dialog]");
    const isWritingEarly = document.activeElement === this.#earlyNote;
    this.#body.classList.toggle("j-graded", task.axes.length > 0);
    fillLegend(this.legend, task);
    this.#body.replaceChildren(this.item.main, rail);
    if (!isWritingEarly) getSelection().removeAllRanges();
    if (hadKeys && !isWritingEarly) this.takeKeys();
    // The page may have been scrolled down to the last item's context.
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
    this.item.grades.show({ focus: !isWritingEarly });
    this.item.excerpt.reveal();
  }
}

/** A message that outlasts the card. */
function warn(text) {
  const warning = element("div.j-message.j-failed", { role: "alert" }, text);
  document.body.append(warning);
  addEventListener("pointerdown", () => warning.remove(), { once: true });
}

const identity = ({ rater, task, empty, opinions, own, remarks }) => JSON.stringify([rater, task?.key, task?.pair, empty, opinions, own, remarks]);
