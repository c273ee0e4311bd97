// The labelling card. It sends one action at a time, and shows the next item only once the server has saved it.

import { button, element, key, titled } from "./dom.js";
import { Item } from "./item.js";
import { FIELDS, command, fillLegend, legend } from "./keys.js";

/** Nobody has read an item this soon after it appeared, so a press within this time was meant for the one before. */
const GLANCE_MS = 250;
const PATIENCE_MS = 3000;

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
  data = null;
  legend = legend();
  #status = element("div.j-status");
  #body = element("div.j-body");
  #message = element("div.j-message", { role: "status" });
  #listening = new AbortController();
  #lists = new MutationObserver((changes) => changes.forEach(({ target }) => this.#afterList(target)));
  #awaited = null;
  #refreshing = null;
  #undos = 0;
  #byFinger = false;
  #send;
  #timer;
  #poll;

  constructor(parent) {
    this.root = element("div.j-card", { tabIndex: -1 }, this.#status, this.#body);
    parent.append(this.root);
    const on = (target, type, handle) => target.addEventListener(type, handle, { signal: this.#listening.signal, capture: true });
    on(window, "keydown", (event) => this.#onKey(event));
    on(window, "pointerdown", (event) => (this.#byFinger = event.pointerType !== "mouse"));
    on(window, "mouseup", () => this.#byFinger || this.item?.excerpt.takeSelection());
    on(document, "selectionchange", () => this.#byFinger && this.item?.excerpt.followSelection());
    on(window, "click", (event) => this.#afterClick(event));
    // Another tab may have labelled this item meanwhile.
    on(document, "visibilitychange", () => document.hidden || (this.data.live && this.#refresh()));
    this.#lists.observe(document.body, { subtree: true, attributeFilter: ["aria-expanded"] });
  }

  close() {
    this.#listening.abort();
    this.#lists.disconnect();
    clearTimeout(this.#timer);
    clearTimeout(this.#poll);
    this.root.remove();
  }

  update(data, send) {
    this.#send = send;
    // A dialog stands outside the element on which Streamlit sets the colour scheme.
    this.root.style.colorScheme = getComputedStyle(document.querySelector(".stApp")).colorScheme;
    if (data.rerun === this.data?.rerun) return;
    const { receipt } = data;
    // A refresh that set out before the awaited action knows nothing of it.
    if (this.#awaited && receipt?.action === this.#refreshing) return;
    const isNew = !this.data || identity(data) !== identity(this.data);
    const lost = this.#awaited && this.#awaited !== receipt?.action && !isNew;
    this.data = data;
    this.#awaited = null;
    if (lost) this.#say("The server did not get that. Please press again.", true);
    else if (receipt?.message || isNew) this.#say(receipt?.message, receipt?.failed);
    this.#drawStatus();
    if (!receipt) this.#afterList(document.activeElement);
    if (isNew) this.#drawItem();
    if (receipt?.unconfirmed) this.#enter("unconfirmed");
    else if (isNew || this.root.dataset.state !== "ready") this.#glance();
    clearTimeout(this.#poll);
    if (data.waiting) this.#poll = setTimeout(() => this.#refresh(), PATIENCE_MS);
    this.#undos = lost || receipt?.failed ? 0 : this.#undos;
    // Streamlit drops a value that is set while it is still handing over the data.
    if (this.#undos) setTimeout(() => this.#undoNext());
  }

  decide(decision) {
    if (this.takesPress()) this.#act({ kind: "save", ...this.item.label(decision) });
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
    this.root.focus({ preventScroll: true });
  }

  #undoNext() {
    if (this.#awaited || !this.#undos) return;
    this.#undos -= 1;
    this.#act({ kind: "undo" });
  }

  #act(action) {
    const { task, seen } = this.data;
    this.#awaited = this.#post({ key: task?.key, seen, on_main: Boolean(task?.pair && !task.pair.axis), ...action });
    this.#enter("saving", PATIENCE_MS, () => this.#say("Unconfirmed: waiting for the server…", true));
  }

  #refresh() {
    if (!this.#awaited) this.#refreshing = this.#post({ kind: "refresh" });
  }

  #post(action) {
    const id = crypto.getRandomValues(new Uint32Array(3)).join("-");
    this.#send({ id, rater: this.data.rater, ...action });
    return id;
  }

  #glance() {
    this.#enter("new", GLANCE_MS, () => this.#enter("ready"));
  }

  #enter(state, delay, then) {
    this.root.dataset.state = state;
    for (const label of this.root.querySelectorAll(".j-label, .j-skip")) label.ariaDisabled = String(state !== "ready");
    clearTimeout(this.#timer);
    if (then) this.#timer = setTimeout(then, delay);
  }

  #onKey(event) {
    const run = !event.isComposing && command(event, this);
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

  #say(text = "", failed = false) {
    this.#message.textContent = this.#message.title = text;
    this.#message.classList.toggle("j-failed", failed);
  }

  #drawStatus() {
    const { text = "", aside = "", share = null } = this.data.status ?? {};
    const bar = share === null ? [] : [element("progress", { value: share, ariaLabel: "Labelled" })];
    this.#status.replaceChildren(element("span.j-count", {}, text), this.#message, element("span.j-aside", {}, aside), ...bar);
  }

  #drawItem() {
    const { task, moves, empty } = this.data;
    const move = (kind) => button(`j-move.j-${kind}`, () => this.move(kind), key(kind[0]), titled(kind));
    this.root.dataset.key = task?.key ?? "";
    this.#body.classList.toggle("j-paired", Boolean(task?.pair));
    this.item = task && new Item(this.data, (decision) => this.decide(decision), () => this.takeKeys());
    if (!this.item) {
      const lines = empty.map((line, index) => element(index ? "p" : "h2", {}, line));
      return this.#body.replaceChildren(element("div.j-notice", {}, lines, moves.includes("undo") && move("undo")));
    }
    const rail = element("div.j-rail", {}, this.item.controls, element("div.j-moves", {}, moves.map(move)), this.legend);
    const hadKeys = this.root.contains(document.activeElement) || this.root.closest("[role=dialog]");
    this.#body.classList.toggle("j-graded", task.axes.length > 0);
    fillLegend(this.legend, task);
    this.#body.replaceChildren(this.item.main, rail);
    if (hadKeys) this.takeKeys();
    getSelection().removeAllRanges();
    // The page may have been scrolled down to the last item's context.
    if (this.root.getBoundingClientRect().top < 0) this.root.scrollIntoView();
    this.item.grades.show();
    this.item.excerpt.reveal();
  }
}

const identity = ({ rater, task, empty, opinions, own, remarks }) => JSON.stringify([rater, task?.key, task?.pair, empty, opinions, own, remarks]);
