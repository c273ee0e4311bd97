// What each key does.

import { element, key } from "./dom.js";
import { FOLD_KEYS, REASON_KEYS } from "./item.js";

const LEGEND = [
  [["↑", "↓"], "Move the excerpt by a sentence"],
  [["←", "→"], "Move its start by a word"],
  [["⇧←", "⇧→"], "Move its end by a word"],
  [["F"], "Move it to the next underlined words"],
  [["Home", "End"], "Scroll the text, as do Page Up and Page Down"],
  [["Esc"], "Back to the proposed excerpt"],
  [["K"], "Save the proposed excerpt with any label"],
  [["Del"], "No excerpt"],
];

const LEGEND_OF_AXES = [
  [["Space"], "Leave this axis without a grade"],
  [["⌫"], "Go back to the axis before"],
];

const LEGEND_OF_PAIRS = [
  [["↑", "↓"], "Move the excerpt by a sentence"],
  [["O"], "Move it to the other answer"],
  [["←", "→"], "Move its start by a word"],
  [["⇧←", "⇧→"], "Move its end by a word"],
  [["Home", "End"], "Scroll both answers, as do Page Up and Page Down"],
  [["Del"], "No excerpt"],
];

export const FIELDS = "textarea, select, input:not([type=checkbox], [type=radio])";

/** In the field of a typed grade these keys write and edit. All others do what they do anywhere on the card. */
const NUMERAL = /^[\d.,+-]$/;
const EDITING = ["backspace", "delete", "arrowleft", "arrowright", "home", "end"];

const SCROLLS = new Map([["pageup", -0.8], ["pagedown", 0.8], ["home", -Infinity], ["end", Infinity]]);

export const legend = () => element("details.j-keys", {}, element("summary", {}, "More keys", key("?")), element("dl"));

/** Lists the keys that serve this task. */
export function fillLegend(box, task) {
  const listed = task.pair ? LEGEND_OF_PAIRS : [...LEGEND, ...(task.axes.length ? LEGEND_OF_AXES : [])];
  const lines = listed.flatMap(([keys, text]) => [element("dt", {}, keys.map(key)), element("dd", {}, text)]);
  box.querySelector("dl").replaceChildren(...lines);
}

/** The function that this key press calls for, if any. */
export function command(event, card) {
  const { item } = card;
  const name = nameOf(event);
  if (event.target.matches?.(".j-grade") && !(event.ctrlKey || event.metaKey || event.altKey)) {
    const field = event.target;
    // Like any other press, a grade that is typed too early was meant for the item before.
    if (NUMERAL.test(event.key)) return (event.repeat || !card.takesPress()) && (() => {});
    if (["enter", " "].includes(name)) return () => !event.repeat && card.takesPress() && item.grades.enter(field, name === " ");
    if (name === "tab") return item.grades.tab(field, event.shiftKey ? -1 : 1);
    if (/^\d$/.test(name) || (field.value && EDITING.includes(name))) return null;
  } else if (event.target.matches?.(FIELDS) && !event.target.matches(".j-grade")) {
    const done = name === "escape" || (name === "enter" && !event.shiftKey && event.target.matches(".j-note"));
    return done && card.root.contains(event.target) && (() => card.takeKeys());
  }
  // The browser's own Tab would stop on a grade's button, which Enter would then press.
  if (name === "tab" && event.target.matches?.(".j-axis")) return item.grades.tab(event.target, event.shiftKey ? -1 : 1);
  if (event.ctrlKey || event.metaKey) return name === "z" && !event.shiftKey && (() => event.repeat || card.move("undo"));
  if (event.altKey || (["enter", " "].includes(name) && event.target.matches?.("button, summary, a, input"))) return null;
  if (name.startsWith("arrow")) return item && arrow(name, item.excerpt, event.shiftKey);
  if (SCROLLS.has(name)) return item && (() => item.excerpt.scroll(SCROLLS.get(name)));
  const found = new Map([["u", () => card.move("undo")], ["n", () => card.openNote()], ...(item ? itemCommands(card, item) : [])]).get(name);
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
