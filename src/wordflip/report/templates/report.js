// Users' text reaches the page as text nodes only. Just one page of rows is drawn at a time.
const PAGE = 50;
const CONTEXT = 120;
const byId = (id) => document.getElementById(id);
const rows = JSON.parse(byId("rows").textContent);
const [search, outcome, label, order, list, more, anySwap] =
  ["search", "outcome", "label", "order", "list", "more", "any-swap"].map(byId);
const sortKeys = {
  row: (row) => row.row,
  changes: (row) => row.changes ?? Number.MAX_SAFE_INTEGER,
  queries: (row) => row.queries,
  before: (row) => -row.before,
  after: (row) => -row.after,
};
let matches = [];
let swap = null;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// `pieces` runs kept, old, new, kept, old, new, ..., kept.
const without = (pieces, skipped) => pieces.filter((_, place) => place % 3 !== skipped).join("");
const fold = (text) => text.normalize().toLowerCase();

function searchable(row) {
  const versions = [without(row.pieces, 2), row.changes ? without(row.pieces, 1) : ""];
  return (row.folded ??= fold([...versions, row.premise, row.hypothesis].join("\n")));
}

function shortened(text, isFirst, isLast) {
  if (text.length <= 3 * CONTEXT) return text;
  const letters = Array.from(text); // Never cuts an emoji in half.
  const head = isFirst && !isLast ? "" : letters.slice(0, CONTEXT).join("").replace(/\s\S*$/, "");
  const tail = isLast ? "" : letters.slice(-CONTEXT).join("").replace(/^\S*\s/, "");
  return `${head} … ${tail}`.replace(/^ | $/g, "");
}

function marked(pieces, whole) {
  const text = element("p", "text");
  text.dir = "auto";
  pieces.forEach((piece, place) => {
    if (place % 3 === 0) {
      text.append(whole ? piece : shortened(piece, place === 0, place === pieces.length - 1));
    } else if (piece) {
      text.append(element(place % 3 === 1 ? "del" : "ins", "", piece));
    }
  });
  return text;
}

function card(row) {
  const about = element("p", "about quiet", element("span", "", `Row ${row.row}`));
  if (row.outcome !== outcome.value) about.append(element("span", `tag ${row.outcome}`, row.outcome));
  if (row.answers.length) about.append(element("b", "", row.answers.join(" → ")));
  about.append(element("span", "", row.facts.join(" · ")));
  const text = marked(row.pieces, false);
  if (text.textContent !== row.pieces.join("")) {
    const expand = element("button", "link", "Show the whole text");
    expand.addEventListener("click", () => {
      text.replaceWith(marked(row.pieces, true));
      item.focus({ preventScroll: true });
      expand.remove();
    });
    about.append(expand);
  }
  const context = (field, title) => (field in row ? [element("p", "quiet", title, row[field])] : []);
  const item = element(
    "li", "card", about, ...context("premise", "Premise: "), text, ...context("hypothesis", "Hypothesis: "),
  );
  item.tabIndex = -1;
  return item;
}

function showMore() {
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + PAGE).map(card));
  more.hidden = list.children.length === matches.length;
  const [drawn, total] = [list.children.length, matches.length].map((n) => n.toLocaleString("en"));
  byId("count").textContent = matches.length ? `Showing ${drawn} of ${total}.` : "No row matches.";
  return list.children[shown];
}

function update() {
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  const key = sortKeys[order.value];
  matches = rows
    .filter((row) => !outcome.value || row.outcome === outcome.value)
    .filter((row) => !label.value || row.label === label.value)
    .filter((row) => swap === null || row.swaps?.includes(swap))
    .filter((row) => words.every((word) => searchable(row).includes(word)))
    .sort((first, second) => key(first) - key(second));
  anySwap.hidden = swap === null;
  list.replaceChildren();
  showMore();
}

for (const name of [...new Set(rows.map((row) => row.label).filter(Boolean))].sort()) {
  label.append(new Option(name, name));
}
for (const control of [search, outcome, label, order]) control.addEventListener("input", update);
for (const button of document.querySelectorAll("[data-swap]")) {
  button.addEventListener("click", () => {
    [swap, search.value, label.value, outcome.value] = [Number(button.dataset.swap), "", "", "flipped"];
    anySwap.textContent = `Only ${button.textContent}. Show every swap`;
    update();
    byId("findings").focus();
    byId("findings").scrollIntoView();
  });
}
anySwap.addEventListener("click", () => {
  swap = null;
  update();
  byId("findings").focus();
});
more.addEventListener("click", () => showMore().focus());
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.ctrlKey && !event.metaKey && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
update();
