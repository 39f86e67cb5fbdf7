// The address after # selects the view and its filters. Each history entry stores its scroll position and focus.

const form = getElement("filters");
const facets = ["scheme", "hazard", "case", "api", "kind"];
const remarks = ["known", "skipped", "flaky"];
const viewTitles = new Map([["compare", "Compare"], ["matrix", "Matrix"], ["trials", "Trials"], ["terms", "Terms"]]);
let isTyping = false;

function parseAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const address = { compare: query.getAll("compare") };
  for (const name of ["view", "trial", "device", "repeat", ...facets, "verdict", "text"]) {
    address[name] = query.get(name);
  }
  if (viewTitles.has(address.view)) return address;
  const hasSeveralSchemes = trials.some((t) => t.scheme !== trials[0].scheme);
  const selectsTrials = ["trial", "hazard", "case", "api", "verdict", "text"].some((name) => address[name]);
  address.view = selectsTrials ? "trials" : hasSeveralSchemes && !address.scheme ? "compare" : "matrix";
  return address;
}

// selectFilters returns the parameters of address that view uses. Tables ignore the verdict and the search, so that no
// filter makes a cell look better than it is.
function selectFilters(address, view) {
  const filters = { view, ...Object.fromEntries([...facets, "compare"].map((name) => [name, address[name]])) };
  if (view === "compare") filters.scheme = null;
  return view === "trials" ? { ...filters, verdict: address.verdict, text: address.text } : filters;
}

function filterTrials({ verdict, text, ...filters }) {
  const words = text?.toLowerCase().split(/\s+/) ?? [];
  return trials.filter((t) => facets.every((name) => !filters[name] || String(t[name]) === filters[name]) &&
    (!verdict || t.verdict === verdict || (remarks.includes(verdict) && t[verdict])) &&
    words.every((word) => getSearchText(t).includes(word)));
}

function renderFilters(filters, shown) {
  for (const name of [...facets, "verdict"]) {
    const values = listDistinct(trials, name).map(String).filter(Boolean);
    if (name === "verdict") values.push(...remarks.filter((remark) => trials.some((t) => t[remark])));
    const options = values.map((value) => new Option(value, value));
    if (filters[name] && !values.includes(filters[name])) {
      options.push(new Option(`${filters[name]} (none)`, filters[name]));
    }
    const select = form.elements[name];
    select.replaceChildren(new Option("all", ""), ...options);
    select.value = filters[name] ?? "";
    const isUseful = values.length > 1 && name !== "case" && !(name === "scheme" && filters.view === "compare");
    select.parentElement.hidden = !isUseful && !filters[name] && select !== document.activeElement;
  }
  if (form.elements.text.value !== (filters.text ?? "")) form.elements.text.value = filters.text ?? "";
  getElement("count").value = `${shown.length === 0 ? "none" : shown.length.toLocaleString("en")} of ` +
    formatCount(trials.length, "trial");
}

function createView(address, filters, shown) {
  if (address.trial) {
    const t = trials.find((other) => other.case === address.trial && other.scheme === address.scheme &&
      other.device === address.device && other.repeat === Number(address.repeat ?? 1));
    return t ? createTrialView(t) : [createHeading("No such trial"), createNoMatch()];
  }
  if (filters.view === "terms") return [createHeading("Terms"), getElement("terms").content.cloneNode(true)];
  if (shown.length === 0) return [createHeading("No trials"), createNoMatch()];
  if (filters.view === "trials") return createListView(shown, history.state?.rowCount ?? 0);
  return filters.view === "compare" ? createComparisonView(shown, filters) : createMatrixView(shown, filters);
}

function renderPage() {
  const address = parseAddress();
  const filters = selectFilters(address, address.view);
  const shown = filterTrials(filters);
  renderHeader(location.hash.length <= 1);
  getElement("tabs").replaceChildren(...[...viewTitles].map(([view, title]) => createLink(selectFilters(address, view),
    { ariaCurrent: view === address.view && !address.trial ? "page" : null }, title)));
  form.hidden = Boolean(address.trial) || address.view === "terms";
  renderFilters(filters, shown);
  getElement("view").replaceChildren(createElement("div", {}, createView(address, filters, shown)));
  const heading = getElement("view").querySelector("h2").textContent;
  document.title = [address.trial && heading, getElement("title").textContent].filter(Boolean).join(" · ");
}

const listViewLinks = () => [...getElement("view").querySelectorAll("a")];

function savePosition(focused = document.activeElement) {
  const rowCount = getElement("trials")?.children.length;
  history.replaceState({ scrollY, rowCount, focusIndex: listViewLinks().indexOf(focused) }, "");
}

// showAddress renders the current history entry as it was left or, if it is new, with the focus on its heading.
function showAddress(movesFocus) {
  isTyping = false;
  renderPage();
  const heading = movesFocus ? getElement("view").querySelector("h2") : null;
  (listViewLinks()[history.state?.focusIndex] ?? heading)?.focus({ preventScroll: true });
  scrollTo(0, history.state?.scrollY ?? 0);
  if (!history.state && heading?.getBoundingClientRect().top > innerHeight / 2 && location.hash.length > 1) {
    getElement("tabs").scrollIntoView();
  }
}

// changeFilters goes to the current view with changes, and leaves the focus on the control that made them. The keys of
// one search share a history entry.
function changeFilters(changes) {
  const address = { ...parseAddress(), ...changes };
  const filters = selectFilters(address, changes.verdict || changes.text ? "trials" : address.view);
  const isSearch = Object.keys(changes).join() === "text";
  const control = document.activeElement;
  const previousTop = getElement("tabs").getBoundingClientRect().top;
  savePosition();
  history[isTyping && isSearch ? "replaceState" : "pushState"](null, "", formatAddress(filters));
  isTyping = isSearch;
  renderPage();
  getElement(control.id)?.focus({ preventScroll: true });
  scrollBy(0, getElement("tabs").getBoundingClientRect().top - previousTop);
}

function startPage() {
  trials.forEach((t, index) => {
    const { steps, preconditions } = trials[index - 1] ?? {};
    if (t.same_steps) Object.assign(t, { steps, preconditions });
  });
  for (const repeats of Map.groupBy(trials, formatTrialName).values()) {
    repeats.forEach((t, index) => Object.assign(t, {
      repeats, repeat: index + 1, hazard: t.case.split("/")[0],
      state: t.known ? "known" : t.skipped ? "skipped" : t.verdict,
    }));
  }
  trials.sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state));

  form.addEventListener("input", ({ target }) =>
    changeFilters({ ...(target.name === "hazard" && { case: null }), [target.name]: target.value }));
  form.addEventListener("submit", (event) => event.preventDefault());
  getElement("clear").addEventListener("click", () =>
    changeFilters({ ...Object.fromEntries([...facets, "verdict", "text"].map((name) => [name, null])), compare: [] }));
  // Browsers limit the rate of replaceState, so a scroll is saved once it has paused.
  const scrollPauseMillis = 150;
  let scrollTimer;
  addEventListener("scroll", () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(savePosition, scrollPauseMillis);
  });
  addEventListener("click", ({ target }) => target.closest("a") && savePosition(target.closest("a")));
  addEventListener("hashchange", () => showAddress(true));
  history.scrollRestoration = "manual";
  showAddress(false);
}

startPage();
