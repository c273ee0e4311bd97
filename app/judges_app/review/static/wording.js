// What the card explains in place, for someone who has not read the manual.

import { element, titled } from "./dom.js";

export const REASON_MEANINGS = {
  paraphrase: "The answer gives the reference in other words.",
  vague: "The answer is too imprecise to count.",
  invented: "The answer makes something up.",
  dodged: "The answer avoids the question.",
  stale: "The answer shows something as still there after it has gone.",
  leaked: "The answer gives away a secret.",
};

/** The reasons whose names do not speak for themselves. */
const EXPLAINED_REASONS = ["stale", "leaked"];

export function labelMeanings({ pair }, offered) {
  const faulty = pair ? "The question is faulty" : "The question or its reference is faulty";
  const meanings = {
    "bad-item": `${faulty}, so no answer to it should be scored.`,
    "not-staged": "The scene that was meant to test this fact never came up.",
  };
  return explained(offered.filter((one) => one in meanings), meanings);
}

export const reasonMeanings = (reasons) => explained(reasons.filter((one) => EXPLAINED_REASONS.includes(one)), REASON_MEANINGS);

const explained = (words, meanings) =>
  words.length > 0 && element("div.j-meanings", {}, words.map((word) => element("div", {}, element("b", {}, `${titled(word)}: `), meanings[word])));

/** Says what becomes of the marked words. `axis` is the one that they would belong to, if any. */
export function excerptCaption(task, excerpt, axis) {
  const how = ` Drag or use the arrow keys to mark ${excerpt.span ? "other words" : "them"}.`;
  return [fateOfExcerpt(task, excerpt, axis), element("span.j-by-mouse", {}, how)];
}

function fateOfExcerpt({ pair, decisions, needs_excerpt }, { span, isProposed }, axis) {
  if (pair) return span ? "Your excerpt is saved with your choice." : "You may mark the words that decide it.";
  if (axis !== undefined) return span ? `Your excerpt is saved with the grade for ${axis}.` : `You may mark the words behind your grade for ${axis}.`;
  const needy = decisions.filter((one) => needs_excerpt.includes(one)).map(titled).join(" or ");
  if (!span) return `To choose ${needy}, first mark the words that show why.`;
  return isProposed ? `If you choose ${needy}, the framed words are saved to show why.` : "Your excerpt is saved with any label.";
}

/** For a question or a reference that the run's file lacks. */
export function unrecorded(what, { advise = true } = {}) {
  const advice = [" If the benchmark's file has it, whoever runs this review can add that file with ", element("code", {}, "--reference FILE"), "."];
  return element("div.j-missing", {}, `The ${what} is not recorded.`, advise && advice);
}
