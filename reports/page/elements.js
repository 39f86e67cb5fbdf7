// The run's data, and the elements that every view uses. html.go joins the scripts in one scope.

const getElement = (id) => document.getElementById(id);
const [run, ...trials] = JSON.parse(getElement("data").textContent);

// A trial's state is its verdict, or the reason why that does not fail the run. The worst comes first.
const symbols = new Map([
  ["fail", "✗"], ["error", "!"], ["inconclusive", "?"], ["known", "◇"], ["skipped", "⊘"], ["unclaimed", "○"],
  ["pass", "✓"],
]);
const states = [...symbols.keys()];
const cases = new Map(run.cases.map((c) => [c.id, c]));
const schemes = new Map(run.schemes.map((scheme) => [scheme.id, scheme]));
const definitions = new Map([...getElement("terms").content.querySelectorAll("dt")]
  .map((term) => [term.textContent, term.nextElementSibling.textContent]));

// Strings among the children become text nodes, never markup. Arrays are flattened, and empty values are dropped.
function createElement(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const createNote = (...children) => createElement("p", { className: "note" }, children);
const createHeading = (text) => createElement("h2", { tabIndex: -1 }, text);
const createHeader = (scope, ...children) => createElement("th", { scope }, children);
const createBadge = (state, text = state) =>
  createElement("span", { className: `badge ${state}` }, `${symbols.get(state)} ${text}`);

// entries are pairs of a term and its description. A pair without a description is dropped.
const createDefinitions = (entries) => createElement("dl", {}, entries.filter(([, description]) => description)
  .map(([term, ...description]) => [createElement("dt", {}, term), createElement("dd", {}, description)]));

// A table may be wider than a phone, so it scrolls in a region of its own, which the keyboard can reach.
const createScroller = (table) => createElement("div", { className: "scroller" }, table);

function formatAddress(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value));
  return `#${query}`.replaceAll("%2F", "/").replaceAll("%3A", ":");
}

const createLink = (parameters, properties, ...children) =>
  createElement("a", { href: formatAddress(parameters), ...properties }, children);

const listDistinct = (items, name) => [...new Set(items.map((t) => t[name]))].sort((a, b) => (a < b ? -1 : 1));
const formatKind = (kind) => (kind === "builtin" ? "builtin (a model)" : kind || "a device");
const formatCount = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const formatMicros = (micros) => `${(micros / 1000).toFixed(1)} ms`;
const formatBytes = (bytes) => new Intl.NumberFormat("en", {
  style: "unit", unit: "byte", unitDisplay: "narrow", notation: "compact", maximumSignificantDigits: 3,
}).format(bytes).replace("K", "k").replace(/[kM]?B/, " $&");
