// The two answers of a pair, with one excerpt between them.
// It serves wherever an `Excerpt` does, and its spans count in the task's text, which holds both answers.

import { element } from "./dom.js";
import { Excerpt } from "./excerpt.js";

/** What each side is called where the answers stand side by side, and where they are stacked. */
const NAMES = { left: ["Left", "Top"], right: ["Right", "Bottom"] };

const byWidth = (wide, narrow) => [element("span.j-if-wide", {}, wide), element("span.j-if-narrow", {}, narrow)];

/** The words on the button of a side, if the decision is one. */
export const choiceText = (decision) => NAMES[decision] && byWidth(`${NAMES[decision][0]} is better`, NAMES[decision][1]);

export class Answers {
  isProposed = false;
  #sides;
  /** The side that holds the excerpt, or that last did. The keys act on it. */
  #active;
  #onChange;

  constructor({ text, marks, pair }, draft, onChange) {
    const points = [...text];
    this.#onChange = onChange;
    this.#sides = Object.keys(NAMES).map((name) => {
      const [start, end] = pair[name];
      const side = { name, start, end, text: points.slice(start, end).join("") };
      const own = { text: side.text, marks: marks.map((mark) => within(side, mark)).filter(Boolean), proposed: null };
      side.excerpt = new Excerpt(own, { span: within(side, draft.span), proposed: false }, () => this.#changed(side));
      return side;
    });
    this.#active = this.#sides.find(({ excerpt }) => excerpt.span) ?? this.#sides.find((side) => side.text) ?? this.#sides[0];
    this.box = element("div.j-pair", {}, this.#sides.map(panel));
  }

  get span() {
    const { excerpt, start } = this.#active;
    return excerpt.span?.map((point) => point + start) ?? null;
  }

  get runsLeft() {
    return this.#active.excerpt.runsLeft;
  }

  choose(span) {
    const side = this.#sides.find((one) => within(one, span)) ?? this.#active;
    side.excerpt.choose(within(side, span));
  }

  backToProposal() {
    this.choose(null);
  }

  takeSelection() {
    for (const { excerpt } of this.#selectable()) excerpt.takeSelection();
  }

  followSelection() {
    for (const { excerpt } of this.#selectable()) excerpt.followSelection();
  }

  moveBySentence(step) {
    this.#active.excerpt.moveBySentence(step);
  }

  moveStart(step) {
    this.#active.excerpt.moveStart(step);
  }

  moveEnd(step) {
    this.#active.excerpt.moveEnd(step);
  }

  moveToNextMatch() {
    this.#active.excerpt.moveToNextMatch();
  }

  moveToOtherAnswer() {
    this.#sides.find((side) => side !== this.#active).excerpt.moveBySentence(1);
  }

  scroll(screens) {
    for (const { excerpt } of this.#sides) excerpt.scroll(screens);
  }

  reveal() {
    this.#active.excerpt.reveal();
  }

  /** A drag that strays into the other answer belongs to the one in which it began. */
  #selectable() {
    const { anchorNode } = getSelection();
    const began = this.#sides.filter(({ excerpt }) => excerpt.box.contains(anchorNode));
    return began.length ? began : this.#sides;
  }

  #changed(side) {
    if (side.excerpt.span) {
      this.#active = side;
      for (const other of this.#sides) if (other !== side && other.excerpt.span) other.excerpt.choose(null);
    }
    this.#onChange();
  }
}

/** The span as one side counts it, if it lies there. */
function within({ start, end }, span) {
  if (!span) return null;
  const [from, to] = span;
  return start <= from && to <= end ? [from - start, to - start] : null;
}

function panel({ name, text, excerpt }) {
  const [wide, narrow] = NAMES[name];
  const heading = element("div.j-heading", {}, element("span", {}, byWidth(wide, `${narrow} (${name})`)));
  const empty = element("div.j-answer.j-missing", {}, "This answer is empty.");
  return element(`section.j-pane.j-${name}`, {}, heading, text ? excerpt.box : empty);
}
