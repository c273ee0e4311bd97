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

  press(digit) {
    const axis = this.#axes[this.#current];
    const value = !axis.scale ? PASS_OR_FAIL[digit - 1] : digit === 0 && axis.scale[1] === 10 ? 10 : digit;
    if (steps(axis)?.includes(value)) this.#grade(this.#current, value);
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

  show() {
    this.#rows.forEach((row, index) => {
      row.classList.toggle("j-current", index === this.#current);
      const value = this.values.get(this.#axes[index].name);
      for (const step of row.querySelectorAll("button")) step.ariaPressed = String(step.value === String(value));
      const field = row.querySelector("input");
      if (field && value !== undefined) field.value = value ?? "";
    });
    const field = this.#rows[this.#current]?.querySelector("input");
    if (field) field.focus(), field.select();
    else if (this.box.contains(document.activeElement)) this.#on.takeKeys();
    this.box.classList.toggle("j-grading", this.active);
  }

  #moveTo(index) {
    const left = this.current;
    this.#current = index;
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
    const grades = steps(axis)?.map(choice) ?? this.#field(axis, index);
    const none = Object.assign(step(null, "–"), { ariaLabel: "Pass over", title: "Pass over (Space)" });
    const direction = axis.scale && axis.better ? `${axis.scale[axis.better === "higher" ? 1 : 0]} is best` : axis.better === "lower" && "fail if true";
    const best = direction && element("span.j-aside", {}, direction);
    const name = element("div.j-axis-name", {}, typed("span", axis.name), best);
    const rubric = axis.rubric && typed("div.j-rubric", axis.rubric);
    const controls = element("div.j-steps", {}, grades, none);
    return element("div.j-axis", { role: "group", ariaLabel: axis.name }, name, rubric, controls, typed("q"));
  }

  #field({ name, scale: [low, high] }, index) {
    const field = element("input", { type: "number", min: low, max: high, step: "any", required: true });
    Object.assign(field, { placeholder: `${low} to ${high}`, ariaLabel: name });
    field.oninput = () => {
      if (field.validity.valid) this.values.set(name, field.valueAsNumber);
      else this.values.delete(name);
      this.#on.change();
    };
    field.onkeydown = (event) => {
      if (!["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      if ((event.key === " " && !field.value) || field.reportValidity()) this.passOver(index);
    };
    return field;
  }
}

/** The grades that fit the number keys. Any other scale, such as 0 to 1 or 0 to 100, is typed. */
function steps({ scale }) {
  if (!scale) return PASS_OR_FAIL;
  const [low, high] = scale;
  const fits = scale.every(Number.isInteger) && low >= 0 && high - low >= 2 && high - low <= 9 && high <= 10;
  return fits ? Array.from({ length: high - low + 1 }, (_, index) => low + index) : null;
}
