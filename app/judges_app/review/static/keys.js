// What each key does.

import { element, key } from "./dom.js";
import { FOLD_KEYS, REASON_KEYS } from "./item.js";

const LEGEND = [
  [["↑", "↓"], "Excerpt: the sentence before or after"],
  [["←", "→"], "Move its start by a word"],
  [["⇧←", "⇧→"], "Move its end by a word"],
  [["F"], "The next matching words"],
  [["Home", "End"], "Scroll the text, as do Page Up and Page Down"],
  [["Esc"], "Back to the proposed excerpt"],
  [["K"], "Keep the proposed excerpt with any label"],
  [["Del"], "No excerpt"],
  [["Space", "⌫"], "Grades: pass over an axis, or go back one"],
];

const LEGEND_OF_PAIRS = [
  [["↑", "↓"], "Excerpt: the sentence before or after"],
  [["O"], "Excerpt: go to the other answer"],
  [["←", "→"], "Move its start by a word"],
  [["⇧←", "⇧→"], "Move its end by a word"],
  [["Home", "End"], "Scroll both answers, as do Page Up and Page Down"],
  [["Del"], "No excerpt"],
];

export const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

const SCROLLS = new Map([["pageup", -0.8], ["pagedown", 0.8], ["home", -Infinity], ["end", Infinity]]);

export const legend = () => element("details.j-keys", {}, element("summary", {}, "More keys", key("?")), element("dl"));

/** Lists the keys that serve this task. */
export function fillLegend(box, task) {
  const lines = (task.pair ? LEGEND_OF_PAIRS : LEGEND).flatMap(([keys, text]) => [element("dt", {}, keys.map(key)), element("dd", {}, text)]);
  box.querySelector("dl").replaceChildren(...lines);
}

/** The function that this key press calls for, if any. */
export function command(event, card) {
  const { item } = card;
  const name = nameOf(event);
  if (event.target.matches?.(FIELDS)) {
    const done = name === "escape" || (name === "enter" && !event.shiftKey && event.target === item?.note);
    return done && card.root.contains(event.target) && (() => card.takeKeys());
  }
  if (event.ctrlKey || event.metaKey) return name === "z" && !event.repeat && (() => card.move("undo"));
  if (event.altKey || (["enter", " "].includes(name) && event.target.matches?.("button, summary, a, input"))) return null;
  if (name.startsWith("arrow")) return item && arrow(name, item.excerpt, event.shiftKey);
  if (SCROLLS.has(name)) return item && (() => item.excerpt.scroll(SCROLLS.get(name)));
  const found = new Map([["u", () => card.move("undo")], ...(item ? itemCommands(card, item) : [])]).get(name);
  // A held key acts once.
  return found && (event.repeat ? () => {} : found);
}

function arrow(name, excerpt, shift) {
  const step = ["arrowdown", excerpt.runsLeft ? "arrowleft" : "arrowright"].includes(name) ? 1 : -1;
  if (["arrowup", "arrowdown"].includes(name)) return () => excerpt.moveBySentence(step);
  return shift ? () => excerpt.moveEnd(step) : () => excerpt.moveStart(step);
}

function itemCommands(card, item) {
  const { excerpt, grades } = item;
  const digit = (number) => {
    if (grades.active) card.takesPress() && grades.press(number);
    else if (item.offers(item.decisions[number - 1])) card.decide(item.decisions[number - 1]);
  };
  const grading = [["enter", () => card.decide(null)], [" ", () => card.takesPress() && grades.passOver()], ["backspace", () => grades.back()]];
  return [
    ...Array.from({ length: 10 }, (_, number) => [String(number), () => digit(number)]),
    ...Object.entries(REASON_KEYS).map(([reason, letter]) => [letter, () => item.toggleReason(reason)]),
    ...Object.entries(FOLD_KEYS).map(([fold, letter]) => [letter, () => item.toggleFold(fold)]),
    ["s", () => card.move("skip")],
    ["n", () => item.note.focus()],
    ["f", () => excerpt.moveToNextMatch()],
    // With nothing to put back, Escape is left to close a dialog.
    ["escape", !excerpt.isProposed && (() => excerpt.backToProposal())],
    ["k", () => excerpt.choose(excerpt.span)],
    ["delete", () => excerpt.choose(null)],
    ["backspace", () => excerpt.choose(null)],
    ["?", () => card.legend.toggleAttribute("open")],
    ...(card.data.task.axes.length ? grading : []),
    ...(card.data.task.pair ? [["o", () => excerpt.moveToOtherAnswer()]] : []),
  ];
}

/** By the key's place where the layout gives no digit or Latin letter, as on French and Russian keyboards. */
function nameOf({ key = "", code = "" }) {
  const place = /^(?:Digit|Key)(.)$/.exec(code);
  return (place && !/^[a-z\d?]$/i.test(key) ? place[1] : key).toLowerCase();
}
