"use strict";

// Without this script the page still shows everything: the cards of a document then follow its text.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const form = document.querySelector(".filter");
const cards = all("article");
const markOf = (card) => document.getElementById(`at:${card.id}`);

function fill(card) {
  for (const deferred of all("noscript", card)) deferred.outerHTML = deferred.textContent;
}

// Searching and filtering.

const plain = (text) => text.normalize("NFKD").toLowerCase().replace(/[\s{}]+/g, "");
const texts = new Map();

function textOf(element) {
  if (!texts.has(element)) {
    const isDeferred = element.querySelector("noscript");
    const copy = element.cloneNode(true);
    for (const other of all(".related, .diagram, .source", copy)) other.remove();
    const words = isDeferred ? copy.textContent.replace(/<[^<>]*>/g, "") : copy.textContent;
    const latex = [element, ...all("[data-latex]", element)].map((part) => part.dataset.latex ?? "");
    texts.set(element, plain([words, ...latex].join("\0")));
  }
  return texts.get(element);
}

function filter() {
  const verdict = form.elements.verdict.value;
  const wanted = plain(form.elements.search.value);
  const isFiltered = verdict !== "all" || wanted !== "";
  const isLine = /^line\d+$/.test(wanted);
  const says = (element) => !wanted || textOf(element).includes(wanted);
  const matches = (card, mark) =>
    isLine && mark ? plain(mark.title).startsWith(`${wanted}:`) : says(card) || (mark && says(mark.closest("p, li, td") ?? mark));

  for (const card of cards) {
    const mark = markOf(card);
    card.hidden = !((verdict === "all" || card.dataset.verdicts.split(" ").includes(verdict)) && matches(card, mark));
    mark?.classList.toggle("faded", card.hidden);
  }
  for (const passage of all(".paper > *")) {
    passage.hidden = isFiltered && !passage.querySelector("a.mark:not(.faded)") && !(verdict === "all" && says(passage));
  }
  for (const pointer of all(".pointer")) pointer.hidden = isFiltered;
  for (const group of all(".group")) {
    group.hidden = isFiltered && !group.querySelector("article:not([hidden]), .paper > :not([hidden])");
  }
  if (document.querySelector(".open[hidden]")) close();
  const shown = cards.filter((card) => !card.hidden).length;
  form.querySelector("output").value = isFiltered ? `${shown} of ${cards.length}` : "";
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  if (target.name === "unfold") {
    document.body.classList.toggle("unfolded", target.checked);
    cards.forEach(fill);
    for (const details of all("article details")) details.open = target.checked;
    return;
  }
  filter();
  const main = document.querySelector("main");
  if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
});

// The card of a document that is open, beside its mark.

function close() {
  for (const element of all(".open, .current, .resting")) element.classList.remove("open", "current", "resting");
}

function open(card) {
  close();
  fill(card);
  const panel = card.closest(".panel");
  const mark = markOf(card);
  card.classList.add("open");
  panel.classList.add("open");
  panel.scrollTop = 0;
  if (mark) {
    unhide(mark);
    mark.classList.add("current");
    bringIntoView(mark);
  }
  for (const link of card.matches(".wrong") ? all(".resting-on-it a", card) : []) {
    document.getElementById(`at:${anchorOf(link)}`)?.classList.add("resting");
  }
  card.focus({ preventScroll: true });
}

/** Scroll only if the element is not in the part of the window that the filter and the card leave free. */
function bringIntoView(element) {
  const panel = document.querySelector(".panel.open");
  const isSheet = panel && getComputedStyle(panel).position === "fixed";
  const [top, bottom] = [form.offsetHeight, isSheet ? panel.getBoundingClientRect().top : innerHeight];
  const box = element.getBoundingClientRect();
  if (box.top < top || box.bottom > bottom) scrollBy(0, box.top - (top + (bottom - top) / 3));
  const above = panel && !isSheet ? panel.getBoundingClientRect().top - innerHeight / 2 : 0;
  if (above > 0) scrollBy(0, above);
}

function step(direction) {
  const card = document.querySelector("article.open");
  const shown = all("article", card.parentElement).filter((other) => !other.hidden || other === card);
  const next = shown[shown.indexOf(card) + direction];
  if (next) location.replace(`#${next.id}`);
}

function dismiss() {
  const mark = document.querySelector(".current");
  close();
  history.replaceState(null, "", "#");
  mark?.focus({ preventScroll: true });
}

// Following links, and the way back.

const anchorOf = (link) => decodeURIComponent(link.hash.slice(1));
const back = document.querySelector(".back");
const trail = []; // the cards whose links were followed

function unhide(target) {
  for (let element = target; element; element = element.parentElement) {
    if (element !== back) element.hidden = false;
    if (element.matches("details") && element !== target) element.open = true;
  }
}

/** Highlight the sentence around a formula, where the browser can. */
function highlightSentence(formula) {
  const range = new Range();
  const stop = /[.?!](?:\s|$)|[。？！]/g;
  const stopsIn = (node) => (node.nodeType === Node.TEXT_NODE ? [...node.data.matchAll(stop)] : []);
  const siblings = [...formula.parentElement.childNodes];
  const before = siblings.slice(0, siblings.indexOf(formula)).findLast((node) => stopsIn(node).length);
  const after = siblings.slice(siblings.indexOf(formula)).find((node) => stopsIn(node).length);
  range.selectNodeContents(formula.parentElement);
  if (before) range.setStart(before, stopsIn(before).at(-1).index + 1);
  if (after) range.setEnd(after, stopsIn(after)[0].index + 1);
  if (formula.matches(".display")) range.setEndAfter(formula);
  CSS.highlights?.set("sentence", new Highlight(range));
  for (const node of siblings) node.classList?.toggle("highlighted", range.intersectsNode(node));
}

function follow() {
  const target = document.getElementById(anchorOf(location));
  CSS.highlights?.clear();
  for (const element of all(".highlighted")) element.classList.remove("highlighted");
  if (trail.at(-1) === target) trail.pop();
  back.hidden = !trail.length;
  back.textContent = trail.length ? `← Back to: ${trail.at(-1).querySelector("h4").textContent}` : "";
  if (!target) return close();
  unhide(target);
  if (target.matches(".panel article")) return open(target);
  if (!target.closest(".document")) return target.scrollIntoView();
  if (target.matches("[data-latex]")) highlightSentence(target);
  requestAnimationFrame(() => bringIntoView(target));
}

async function copy(button) {
  try {
    await navigator.clipboard.writeText(button.dataset.copy);
    button.textContent = "Copied";
  } catch {
    const field = Object.assign(document.createElement("textarea"), { value: button.dataset.copy, rows: 8 });
    button.parentElement.after(field);
    button.remove();
    field.select();
  }
}

document.addEventListener("click", (event) => {
  const control = event.target.closest("a[href^='#'], button");
  if (!control) return;
  if (control === back) location.hash = trail.at(-1).id;
  else if ("copy" in control.dataset) copy(control);
  else if ("close" in control.dataset) dismiss();
  else if ("step" in control.dataset) step(Number(control.dataset.step));
  else {
    const from = control.closest("article");
    if (!from) trail.length = 0;
    else if (trail.at(-1) !== from) trail.push(from);
    if (control.hash === location.hash) follow();
  }
});

document.addEventListener("keydown", (event) => {
  const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.target.matches("input, textarea"));
  if (!isPlain || !document.querySelector("article.open")) return;
  if (event.key === "Escape") dismiss();
  if (event.key === "ArrowRight" || event.key === "ArrowLeft") step(event.key === "ArrowRight" ? 1 : -1);
});

addEventListener("beforeprint", () => all(".review details").forEach((details) => (details.open = true)));
addEventListener("hashchange", follow);
if (location.hash) follow();
