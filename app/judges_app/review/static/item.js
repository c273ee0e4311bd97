// One item on the screen, and the label that the rater is making of it.

import { button, element, key, titled, typed } from "./dom.js";
import { Excerpt } from "./excerpt.js";
import { Grades } from "./grades.js";
import { Answers, choiceText } from "./pair.js";
import { REASON_MEANINGS, excerptCaption, labelMeanings, reasonMeanings, unrecorded } from "./wording.js";

export const REASON_KEYS = { paraphrase: "p", vague: "v", invented: "i", dodged: "d", stale: "t", leaked: "l" };
export const FOLD_KEYS = { earlier: "h", evidence: "e", memory: "m", context: "c" };

/** Characters from which a text fills any box that it is given. */
const LONG = 800;
/** The first decisions, which judge the item: correct, partial and wrong, or left, tie and right. */
const CHOICES = 3;
const REFERENCE_TITLES = {
  absent: "Must not be shown as still there",
  secret: "Must not be given away",
  cued: "May be brought up",
};

/** Which folds are open carries over from item to item. */
const unfolded = new Map();

export class Item {
  #task;
  #draftKey;
  #reason;
  #offered;
  #chips = new Map();
  #folds = new Map();
  /** The excerpts of the axes, by name, and that of the decision. The text shows that of whichever is being given. */
  #spans;
  #main;
  #owner;
  #caption = element("div.j-aside.j-caption");

  /** It starts from this tab's draft, unless the rater has saved or undone a label of the item since. */
  constructor(card, view) {
    const onDecide = (decision) => view.decide(decision);
    const task = (this.#task = card.task);
    this.#draftKey = `judges ${card.settles ? "settling" : "labelling"} ${card.rater} ${task.key} ${card.own?.version}`;
    const draft = readDraft(this.#draftKey) ?? card.own ?? { proposed: true, grades: {}, reason: null };
    const keep = () => this.#keep();
    this.#spans = new Map(Object.entries(draft.spans ?? {}));
    this.#main = { span: draft.span, proposed: draft.proposed };
    this.grades = new Grades(task.axes, Object.entries(draft.grades), {
      takeKeys: () => view.takeKeys(),
      refuse: (why) => view.say(why, true),
      accept: () => view.clearRefusal(),
      leave: () => view.root.querySelector(".j-save").focus(),
      change: keep,
      claim: (from) => this.#claimExcerpt(from),
      move: () => this.#switchExcerpt(),
      finish: () => task.asks_main || onDecide(null),
    });
    this.#owner = this.#nextOwner();
    this.excerpt = new (task.pair ? Answers : Excerpt)(task, this.#excerptOf(this.#owner), keep);
    this.note = element("textarea.j-note", { rows: task.pair ? 1 : 2, dir: "auto", ariaLabel: "Note", value: draft.note ?? "", oninput: keep });
    this.note.placeholder = "Add a note (N)";
    this.#reason = draft.reason;
    this.#offered = card.offered;
    this.decisions = task.decisions;
    const remarks = card.remarks.map((text) => typed("div.j-remark", text));
    const parts = [remarks, this.#asked(), this.#opinions(card.opinions), this.#said(), this.#foldouts()];
    this.main = element("div.j-main", {}, ...parts);
    this.main.classList.toggle("j-long", !task.pair && task.text.length > LONG);
    // A reason that came with an earlier label stays in sight, so that it can be taken off.
    const reasons = Object.keys(REASON_KEYS).filter((one) => card.reasons.includes(one) || one === this.#reason);
    const labels = [this.#labels(onDecide, card.own), labelMeanings(task, card.offered)];
    this.controls = [this.grades.box, ...labels, reasons.length > 0 && this.#reasons(reasons), this.note];
    this.#showChoices();
  }

  get isWriting() {
    return document.activeElement === this.note;
  }

  offers(decision) {
    return this.#offered.includes(decision);
  }

  label(decision) {
    return { decision, ...this.#draft() };
  }

  remarks() {
    return { reason: this.#reason, note: this.note.value };
  }

  /** Whether the note or the reason has changed since this label was made. */
  hasMoreThan({ reason, note }) {
    return reason !== this.#reason || note.trim() !== this.note.value.trim();
  }

  addToNote(text) {
    this.note.value = [this.note.value, text].filter(Boolean).join(" ");
    this.#keep();
  }

  toggleReason(reason) {
    if (!this.#chips.has(reason)) return;
    this.#reason = this.#reason === reason ? null : reason;
    this.#keep();
  }

  toggleFold(name) {
    this.#folds.get(name)?.toggleAttribute("open");
  }

  #draft() {
    this.#noteExcerpt();
    const [grades, spans] = [this.grades.values, this.#spans].map(Object.fromEntries);
    return { ...this.#main, grades, spans, ...this.remarks() };
  }

  /** The axis that an excerpt would belong to now; `undefined` for the decision. */
  #nextOwner() {
    return this.grades.current ?? (this.#task.asks_main ? undefined : this.#task.axes.at(-1)?.name);
  }

  #excerptOf(owner) {
    return owner === undefined ? this.#main : { span: this.#spans.get(owner), proposed: false };
  }

  #noteExcerpt() {
    const { span, isProposed } = this.excerpt;
    if (this.#owner === undefined) this.#main = { span, proposed: isProposed };
    else this.#spans.set(this.#owner, span);
  }

  #claimExcerpt(from) {
    const to = this.grades.current;
    if (from === undefined || from === to || this.grades.values.has(from) || !this.excerpt.span) return;
    this.#spans.delete(from);
    this.#owner = to;
  }

  #switchExcerpt() {
    this.#noteExcerpt();
    this.#owner = this.#nextOwner();
    const { span, proposed } = this.#excerptOf(this.#owner);
    if (proposed) this.excerpt.backToProposal();
    else this.excerpt.choose(span);
  }

  /** The draft outlives a reload. */
  #keep() {
    writeDraft(this.#draftKey, this.#draft());
    this.#showChoices();
  }

  #showChoices() {
    for (const [reason, chip] of this.#chips) chip.ariaPressed = String(reason === this.#reason);
    const letters = [...this.#task.text];
    this.grades.quote((name) => (this.#spans.get(name) ? letters.slice(...this.#spans.get(name)).join("") : ""));
    this.#caption.replaceChildren(...excerptCaption(this.#task, this.excerpt, this.#owner));
  }

  #asked() {
    const { question, steps, category, references, requires, expect, target, criterion, asks_main, pair } = this.#task;
    const plain = references.length > 1 ? "Any of these references" : "Reference";
    const title = (target === "answer" && REFERENCE_TITLES[expect]) || plain;
    const list = (texts) => element("div.j-references", {}, texts.map((text) => typed("div.j-reference", text)));
    const asked = question ? typed("div.j-question", question) : unrecorded("question");
    return [
      this.#earlier(),
      section("Question", category && typed("span.j-aside", category), asked),
      steps.length > 0 && section("Before the answer", null, turns(steps)),
      references.length > 0 && section(title, null, list(references)),
      asks_main && !pair && references.length + requires.length === 0 && section(title, null, unrecorded("reference", { advise: Boolean(question) })),
      requires.length > 0 && section("The answer must give all of these", null, list(requires)),
      asks_main && typed("div.j-criterion", criterion),
    ];
  }

  /** The turn that the question follows on stays in sight, unless it only instructs the system. */
  #earlier() {
    const { earlier } = this.#task;
    const shown = earlier.slice(-1).filter((turn) => !["System", "Developer"].includes(turn.speaker));
    const folded = earlier.slice(0, earlier.length - shown.length);
    const title = folded.length > 1 ? `${folded.length} earlier turns` : "1 earlier turn";
    const parts = [folded.length > 0 && this.#fold("earlier", title, turns(folded)), shown.length > 0 && turns(shown)];
    return earlier.length > 0 && element("section.j-conversation", {}, parts);
  }

  #said() {
    const { target, text, recorded, pair } = this.#task;
    if (pair) return recorded && this.#bothAnswers();
    if (!text) return section(titled(target), null, missing(`The ${target} is ${recorded ? "empty" : "not recorded"}.`));
    return section(titled(target), null, [this.excerpt.box, this.#caption, this.#touchControls()]);
  }

  #bothAnswers() {
    const same = this.#task.pair.identical && element("div.j-remark", {}, "The two answers are the same, so this is a tie.");
    return element("section.j-answers", {}, same, this.excerpt.box, this.#caption, this.#touchControls());
  }

  /** What the keys do to the excerpt, for a screen that has none. */
  #touchControls() {
    const { excerpt } = this;
    const control = (text, name, run) => Object.assign(button("j-chip", run, text), { ariaLabel: name });
    const pair = (title, [less, more], move) =>
      element("div", {}, title, control(less[0], `${title}: ${less[1]}`, () => move(-1)), control(more[0], `${title}: ${more[1]}`, () => move(1)));
    const sizes = [["−", "a word fewer"], ["+", "a word more"]];
    const keep = control("Keep", "Keep this excerpt", () => excerpt.choose(excerpt.span));
    const other = control("Other answer", "Move the excerpt to the other answer", () => excerpt.moveToOtherAnswer());
    return element(
      "div.j-touch",
      {},
      pair("Sentence", [["↑", "the one before"], ["↓", "the next"]], (step) => excerpt.moveBySentence(step)),
      pair("Start", sizes, (step) => excerpt.moveStart(-step)),
      pair("End", sizes, (step) => excerpt.moveEnd(step)),
      element("div", {}, this.#task.pair ? other : keep, control("None", "No excerpt", () => excerpt.choose(null))),
    );
  }

  #opinions(opinions) {
    const side = ({ rater, decision, said, excerpt, span, reason, note }) =>
      element(
        `div.j-opinion.j-${decision}`,
        {},
        element("div", {}, element("b", {}, titled(said)), " ", typed("bdi", rater), reason && ` · ${reason}`),
        excerpt ? typed("q", excerpt) : decision !== "bad-item" && missing("No excerpt"),
        note && typed("div.j-aside", note),
        span && button("j-link", () => this.excerpt.choose(span), "Use this excerpt"),
      );
    return opinions.length > 0 && element("div.j-opinions", {}, opinions.map(side));
  }

  #foldouts() {
    const recorded = ["evidence", "memory", "context"].filter((name) => this.#task[name]);
    return recorded.map((name) => this.#fold(name, titled(name), typed("div", this.#task[name])));
  }

  #fold(name, title, body) {
    const summary = element("summary", {}, title, key(FOLD_KEYS[name]));
    // A grade such as faithfulness rests on the context.
    const isNeeded = name === "context" && (this.#task.axes.length > 0 || Boolean(this.#task.pair?.axis));
    const fold = element("details.j-fold", { open: unfolded.get(name) ?? isNeeded }, summary, body);
    fold.ontoggle = () => unfolded.set(name, fold.open);
    this.#folds.set(name, fold);
    return fold;
  }

  #labels(onDecide, own) {
    const label = (one, press, text) => {
      const made = button(`j-label.j-${one ?? "save"}`, () => onDecide(one), key(press), text);
      if (own?.stands && own.decision === one) made.append(element("span.j-aside", {}, "saved"));
      return made;
    };
    const saving = this.#task.asks_main ? "Save grades only" : "Save the grades";
    const labels = this.decisions.map((one, index) => this.offers(one) && label(one, String(index + 1), choiceText(one) ?? titled(one)));
    const choices = element("div.j-choices", {}, labels.slice(0, CHOICES));
    return element("div.j-labels", {}, choices, labels.slice(CHOICES), this.#task.axes.length > 0 && label(null, "↵", saving));
  }

  #reasons(reasons) {
    for (const reason of reasons) {
      const chip = button("j-chip", () => this.toggleReason(reason), key(REASON_KEYS[reason]), reason);
      this.#chips.set(reason, Object.assign(chip, { title: REASON_MEANINGS[reason] }));
    }
    const chips = element("div.j-chips", {}, [...this.#chips.values()]);
    return section("Reason", element("span.j-aside", {}, "optional"), [chips, reasonMeanings(reasons)]);
  }
}

const section = (title, aside, body) =>
  element("section", {}, element("div.j-heading", {}, element("span", {}, title), aside), body);

const turns = (said) =>
  element("div.j-turns", {}, said.map(({ speaker, text }) => element("div.j-turn", {}, typed("span.j-speaker", speaker), typed("div", text))));

const missing = (text) => element("div.j-missing", {}, text);

// A browser may refuse storage. Labelling then goes on without drafts.
function readDraft(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name));
  } catch {
    return null;
  }
}

function writeDraft(name, draft) {
  try {
    sessionStorage.setItem(name, JSON.stringify(draft));
  } catch {}
}
