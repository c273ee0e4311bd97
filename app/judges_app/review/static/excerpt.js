// The text under review, with its matching words marked and one excerpt chosen.
// Spans count UTF-16 units in here, and code points wherever they come in or go out.

import { element, typed } from "./dom.js";

const WORDS = new Intl.Segmenter(undefined, { granularity: "word" });
const SENTENCES = new Intl.Segmenter(undefined, { granularity: "sentence" });
const RIGHT_TO_LEFT = /^\P{L}*(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;

export class Excerpt {
  /** The rater has not chosen it, even if they would choose the same words. */
  isProposed;
  #text;
  #units = [0];
  #marks;
  #proposal;
  #span;
  #unpainted = false;
  #onChange;

  constructor({ text, marks, proposed }, draft, onChange) {
    this.#text = text;
    for (const point of text) this.#units.push(this.#units.at(-1) + point.length);
    this.#marks = marks.map((mark) => this.#inUnits(mark));
    this.#proposal = this.#inUnits(proposed);
    this.#span = draft.proposed ? this.#proposal : this.#inUnits(draft.span);
    this.isProposed = draft.proposed;
    this.#onChange = onChange;
    this.box = typed("div.j-answer");
    this.#paint();
  }

  get span() {
    return this.#span && this.#span.map((unit) => [...this.#text.slice(0, unit)].length);
  }

  /** Each paragraph has the direction of its first letter. */
  get runsLeft() {
    const paragraph = this.#text.lastIndexOf("\n", this.#span?.[0] ?? 0) + 1;
    return RIGHT_TO_LEFT.test(this.#text.slice(paragraph));
  }

  choose(span) {
    this.#set(this.#inUnits(span));
  }

  backToProposal() {
    this.#set(this.#proposal, { proposed: true });
  }

  /** Makes what the mouse has selected the excerpt. */
  takeSelection() {
    const span = this.#selected();
    if (!span) return;
    getSelection().removeAllRanges();
    this.#set(span, { reveal: false });
  }

  /** A finger adjusts its selection by handles, which painting would destroy. So painting waits until they have gone. */
  followSelection() {
    const span = this.#selected();
    if (span) {
      [this.#span, this.isProposed, this.#unpainted] = [span, false, true];
      this.box.classList.add("j-selecting");
      this.#onChange();
    } else if (this.#unpainted) this.#paint();
  }

  /** From no excerpt, or from the whole text, it goes to the first sentence or the last. */
  moveBySentence(step) {
    const isWhole = String(this.#span) === String([0, this.#text.length]);
    const [start, end] = this.#span && !isWhole ? this.#span : [this.#text.length, 0];
    const sentence = this.#next(SENTENCES, step > 0 ? end : start - 1, step) ?? (isWhole && this.#span);
    if (sentence) this.#set(sentence);
  }

  moveStart(step) {
    if (!this.#span) return this.moveBySentence(1);
    const [start, end] = this.#span;
    const word = this.#next(WORDS, step > 0 ? this.#around(WORDS, start)[1] : start - 1, step);
    if (word) this.#set([word[0], Math.max(end, word[1])]);
  }

  moveEnd(step) {
    if (!this.#span) return this.moveBySentence(1);
    const [start, end] = this.#span;
    const word = this.#next(WORDS, step > 0 ? end : this.#around(WORDS, end - 1)[0] - 1, step);
    if (word) this.#set([Math.min(start, word[0]), word[1]]);
  }

  /** Goes round the sentences that hold a matching word. */
  moveToNextMatch() {
    const mark = this.#marks.find(([start]) => start >= (this.#span?.[1] ?? 0)) ?? this.#marks[0];
    if (mark) this.#set(this.#trimmed(this.#around(SENTENCES, mark[0])));
  }

  scroll(screens) {
    const { scrollTop, scrollHeight, clientHeight } = this.box;
    this.box.scrollTop = Math.max(0, Math.min(scrollHeight, scrollTop + screens * clientHeight));
  }

  /** Scrolls the text alone, and only if the excerpt is out of sight. */
  reveal() {
    const mark = this.box.querySelector("mark");
    if (!mark) return;
    const { scrollTop, clientHeight } = this.box;
    if (mark.offsetTop < scrollTop || mark.offsetTop + mark.offsetHeight > scrollTop + clientHeight - 24) {
      this.box.scrollTop = mark.offsetTop - Math.max(16, (clientHeight - mark.offsetHeight) / 2);
    }
  }

  #set(span, { reveal = true, proposed = false } = {}) {
    [this.#span, this.isProposed] = [span, proposed];
    this.#paint();
    if (reveal) this.reveal();
    this.#onChange();
  }

  #paint() {
    const [start, end] = this.#span ?? [0, 0];
    const chosen = this.#span ? [element("mark", {}, this.#marked(start, end))] : [];
    this.box.replaceChildren(this.#marked(0, start), ...chosen, this.#marked(end, this.#text.length));
    this.box.classList.toggle("j-proposed", this.isProposed);
    this.box.classList.remove("j-selecting");
    this.#unpainted = false;
  }

  #marked(from, to) {
    const pieces = new DocumentFragment();
    for (const mark of this.#marks) {
      const [start, end] = [Math.max(mark[0], from), Math.min(mark[1], to)];
      if (start >= end) continue;
      pieces.append(this.#text.slice(from, start), element("span.j-match", {}, this.#text.slice(start, end)));
      from = end;
    }
    pieces.append(this.#text.slice(from, to));
    return pieces;
  }

  #inUnits(span) {
    return span && span.map((point) => this.#units[point]);
  }

  /** The part of the selection that lies in the text, widened to whole words. */
  #selected() {
    const selection = getSelection();
    const ranges = Array.from({ length: selection.rangeCount }, (_, index) => selection.getRangeAt(index));
    const range = ranges.find((one) => !one.collapsed && one.intersectsNode(this.box));
    if (!range) return null;
    const start = this.#offset(range.startContainer, range.startOffset, 0);
    const end = this.#offset(range.endContainer, range.endOffset, this.#text.length);
    return start < end ? this.#trimmed([this.#around(WORDS, start)[0], this.#around(WORDS, end - 1)[1]]) : null;
  }

  /** A drag may start or end outside the text. */
  #offset(node, offset, outside) {
    if (!this.box.contains(node)) return outside;
    const before = new Range();
    before.setStart(this.box, 0);
    before.setEnd(node, offset);
    return before.toString().length;
  }

  #around(segmenter, place) {
    const { index, segment } = segmenter.segment(this.#text).containing(place);
    return [index, index + segment.length];
  }

  /** The first word or sentence from `place` on, or back, that is more than white space and punctuation. */
  #next(segmenter, place, step) {
    while (place >= 0 && place < this.#text.length) {
      const [start, end] = this.#around(segmenter, place);
      const found = /[^\s\p{P}]/u.test(this.#text.slice(start, end)) && this.#trimmed([start, end]);
      if (found && String(found) !== String(this.#span)) return found;
      place = step > 0 ? end : start - 1;
    }
    return null;
  }

  #trimmed([start, end]) {
    const piece = this.#text.slice(start, end);
    start += piece.length - piece.trimStart().length;
    return piece.trim() ? [start, start + piece.trim().length] : null;
  }
}
