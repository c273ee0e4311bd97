// A row of controls for each axis, beside its rubric. The number keys serve one row at a time, and then the labels.

import { button, element, key, typed } from "./dom.js";

const PASS_OR_FAIL = ["pass", "fail"];

export class Grades {
  #axes;
  #on;
  #rows;
  #current;

  /** `values` pairs names with grades; `null` is the grade of an axis that was passed over. */
  constructor(axes, values, on) {
    this.#axes = axes;
    this.#on = on;
    this.values = new Map(values.filter(([name]) => axes.some((axis) => axis.name === name)));
    this.#rows = axes.map((axis, index) => this.#row(axis, index));
    this.box = element("div.j-axes", {}, this.#rows);
    // An item that comes back fully graded starts at its first axis, as any other does.
    this.#current = Math.max(0, axes.findIndex((axis) => !this.values.has(axis.name)));
  }

  /** Whether the number keys are grading, rather than labelling. */
  get active() {
    return this.#current < this.#axes.length;
  }

  /** The name of the axis that is being graded, if one is. */
  get current() {
    return this.#axes[this.#current]?.name;
  }

  /** The field of the axis that is being graded, if its grade is typed. */
  get field() {
    return this.#rows[this.#current]?.querySelector("input");
  }

  press(digit) {
    const axis = this.#axes[this.#current];
    if (this.field) {
      Object.assign(this.field, { value: digit }).focus();
      return this.field.oninput();
    }
    const value = !axis.scale ? PASS_OR_FAIL[digit - 1] : digit === 0 && axis.scale[1] === 10 ? 10 : digit;
    if (steps(axis)?.includes(value)) this.#grade(this.#current, value);
    else this.#on.refuse(refusal(axis, digit));
  }

  /** Ends a typed grade. An empty field is passed over only where that is what the key asks for. */
  enter(field, mayPassOver) {
    const index = this.#indexOf(field);
    if (!field.value.trim() && !mayPassOver) this.#on.refuse(`${advice(this.#axes[index])} To leave it without one, press Space.`);
    else if (this.#checkField(index)) this.passOver(index);
  }

  /** What Tab does in a field or on a row: it goes to the next axis or the one before, and never saves. */
  tab(field, step) {
    const index = this.#indexOf(field);
    if (index + step < 0) return null;
    return () => {
      if (!this.#checkField(index)) return;
      this.#moveTo(index + step);
      if (!this.active) this.#on.leave();
      else if (!this.field) this.#rows[this.#current].focus();
    };
  }

  /** Whether all that is typed is a grade. If not, it says what is wrong. */
  check() {
    return this.#axes.every((_, index) => this.#checkField(index));
  }

  /** A grade that the axis has stays. */
  passOver(index = this.#current) {
    if (index < this.#axes.length) this.#grade(index, this.values.get(this.#axes[index].name) ?? null);
  }

  back() {
    this.#moveTo(Math.max(0, this.#current - 1));
  }

  /** Shows each axis's excerpt in its row. */
  quote(excerpts) {
    this.#rows.forEach((row, index) => (row.querySelector("q").textContent = excerpts(this.#axes[index].name)));
  }

  show({ focus = true } = {}) {
    this.#rows.forEach((row, index) => {
      row.classList.toggle("j-current", index === this.#current);
      const value = this.values.get(this.#axes[index].name);
      for (const step of row.querySelectorAll("button")) step.ariaPressed = String(step.value === String(value));
      const field = row.querySelector("input");
      if (field && value !== undefined) field.value = value ?? "";
    });
    if (focus && this.field) this.field.focus(), this.field.select();
    else if (this.box.contains(document.activeElement)) this.#on.takeKeys();
    this.box.classList.toggle("j-grading", this.active);
    // On a phone the axes scroll within a box of their own.
    if (this.active) this.box.scrollTop = this.#rows[this.#current].offsetTop;
  }

  #indexOf(field) {
    return this.#rows.findIndex((row) => row.contains(field));
  }

  #checkField(index) {
    const field = this.#rows[index].querySelector("input");
    const text = field?.value.trim();
    if (!text || gradeIn(text, this.#axes[index]) !== undefined) return true;
    this.#moveTo(index);
    this.#on.refuse(refusal(this.#axes[index], text));
    return false;
  }

  #moveTo(index) {
    const left = this.current;
    this.#current = index;
    this.#on.accept();
    this.show();
    this.#on.move(left);
  }

  #grade(index, value) {
    // An excerpt that was chosen before a click on another row is meant for that row.
    const chosenFor = this.current;
    this.#current = index;
    this.#on.claim(chosenFor);
    this.values.set(this.#axes[index].name, value);
    this.#moveTo(index + 1);
    if (!this.active && this.values.size === this.#axes.length) this.#on.finish();
  }

  #row(axis, index) {
    const step = (value, ...text) => Object.assign(button("j-step", () => this.#grade(index, value), ...text), { value: String(value) });
    const choice = (value, place) => (axis.scale ? step(value, String(value)) : step(value, key(String(place + 1)), value));
    const grades = steps(axis)?.map(choice) ?? this.#field(axis);
    const none = Object.assign(step(null, steps(axis)?.length > 5 ? "–" : "No grade"), { ariaLabel: "No grade", title: "Leave it without a grade (Space)" });
    const direction = axis.scale && axis.better ? `${axis.scale[axis.better === "higher" ? 1 : 0]} is best` : axis.better === "lower" && "fail it if this is true";
    const best = direction && element("span.j-aside", {}, direction);
    const name = element("div.j-axis-name", {}, typed("span", axis.name), best);
    const rubric = axis.rubric && typed("div.j-rubric", axis.rubric);
    const controls = element("div.j-steps", {}, grades, none);
    return element("div.j-axis", { role: "group", ariaLabel: axis.name, tabIndex: -1 }, name, rubric, controls, typed("q"));
  }

  /** A field of the type `number` would drop a decimal comma, and so turn 7,5 into 75. */
  #field(axis) {
    const [low, high] = axis.scale;
    const field = element("input.j-grade", { inputMode: low < 0 ? "text" : "decimal", autocomplete: "off" });
    Object.assign(field, { placeholder: `${low} to ${high}`, ariaLabel: axis.name });
    field.oninput = () => {
      const grade = gradeIn(field.value.trim(), axis);
      if (grade === undefined) this.values.delete(axis.name);
      else this.values.set(axis.name, grade);
      this.#on.change();
    };
    return field;
  }
}

/** The number that the text gives, if it lies on the axis's scale. */
function gradeIn(text, { scale: [low, high] }) {
  const number = /^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) ? Number(text.replace(",", ".")) : NaN;
  return low <= number && number <= high ? number : undefined;
}

const advice = ({ name, scale }) =>
  scale ? `Give ${name} a grade from ${scale[0]} to ${scale[1]}.` : `For ${name}, press 1 for pass or 2 for fail.`;

const refusal = (axis, given) => `${given} is not on the scale. ${advice(axis)}`;

/** The grades that fit the number keys. Any other scale, such as 0 to 1 or 0 to 100, is typed. */
function steps({ scale }) {
  if (!scale) return PASS_OR_FAIL;
  const [low, high] = scale;
  const fits = scale.every(Number.isInteger) && low >= 0 && high - low >= 2 && high - low <= 9 && high <= 10;
  return fits ? Array.from({ length: high - low + 1 }, (_, index) => low + index) : null;
}
