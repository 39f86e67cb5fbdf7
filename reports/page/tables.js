// The views that count trials: each scheme's matrix, and the schemes side by side.

// createCell counts inCell by state, and links to the list of those trials.
function createCell(inCell, filters, label) {
  if (!inCell) return createElement("td", {}, "·");
  const byState = Map.groupBy(inCell, (t) => t.state);
  const present = states.filter((state) => byState.has(state));
  const isPassing = byState.has("pass") && ["skipped", "unclaimed"].includes(present[0]);
  const description = `${label}: ${present.map((state) => `${byState.get(state).length} ${state}`).join(", ")}`;
  return createElement("td", {}, createLink({ ...filters, view: "trials" },
    { className: `cell ${isPassing ? "pass" : present[0]}`, title: description, ariaLabel: description },
    present.map((state) =>
      [createElement("span", { className: state }, symbols.get(state) + byState.get(state).length), " "])));
}

// createCountTable has a column for each value of the trials' member columnName, and a row for each hazard or, if
// filters select one, for each of its cases. A cell counts all its trials, whatever their verdict.
function createCountTable(shown, filters, columnName, caption) {
  const rowName = filters.hazard || filters.case ? "case" : "hazard";
  const byColumn = Map.groupBy(shown, (t) => t[columnName]);
  const columns = listDistinct(shown, columnName);
  const formatColumn = (column) => (columnName === "api" ? `API ${column}` : column);
  const rows = listDistinct(shown, rowName).map((row) => createElement("tr", {},
    createHeader("row",
      rowName === "case" ? row : createLink({ ...filters, hazard: row }, { title: "Show its cases" }, row)),
    columns.map((column) => {
      const inCell = byColumn.get(column).filter((t) => t[rowName] === row);
      return createCell(inCell[0] && inCell, { ...filters, [rowName]: row, [columnName]: column },
        `${row}, ${formatColumn(column)}`);
    })));
  const totals = createElement("tr", { className: "total" }, createHeader("row", "total"), columns.map((column) =>
    createCell(byColumn.get(column), { ...filters, [columnName]: column }, `total, ${formatColumn(column)}`)));
  return createScroller(createElement("table", { className: `counts ${columnName}` }, caption,
    createElement("tr", {}, createHeader("row", columnName === "api" && "API"),
      columns.map((column) => createHeader("col", String(column)))), totals, rows));
}

const createLegend = () => createNote(states.filter((state) => trials.some((t) => t.state === state))
  .map((state) => [createBadge(state), " "]), "A cell counts trials, and links to them. A hazard links to its cases.");

function createMatrixView(shown, filters) {
  const groups = Map.groupBy(shown, (t) => `${t.scheme} ${t.kind}`);
  const tables = [...groups.keys()].sort().map((key) => {
    const [{ scheme, kind }] = groups.get(key);
    const caption = createElement("caption", {}, scheme,
      createElement("span", { className: "note" }, ` on ${formatKind(kind)}`));
    return createCountTable(groups.get(key), { ...filters, scheme, kind }, "api", caption);
  });
  return [createHeading("Hazard by API level"), createLegend(), createElement("div", { className: "columns" }, tables)];
}

// createChart has a bar for the median of the trials' member name in each scheme, on a linear scale from zero.
function createChart(title, explanation, byScheme, name, formatValue) {
  const medians = [...byScheme].map(([scheme, group]) => {
    const values = group.map((t) => t[name]).filter(Boolean).sort((a, b) => a - b);
    return { scheme, median: values[Math.floor(values.length / 2)], count: values.length };
  }).sort((a, b) => (a.median ?? Infinity) - (b.median ?? Infinity) || a.scheme.localeCompare(b.scheme));
  const largest = Math.max(...medians.map(({ median }) => median ?? 0));
  const rows = medians.map(({ scheme, median, count }) => {
    const bar = createElement("div", { className: "bar" });
    bar.style.width = `${(100 * median) / largest}%`;
    return createElement("tr", { title: `the median of ${formatCount(count, "trial")}` }, createHeader("row", scheme),
      createElement("td", {}, median ? formatValue(median) : "not measured"), createElement("td", {}, median && bar));
  });
  return createElement("section", { className: "chart" }, createElement("h3", {}, title), createNote(explanation),
    largest > 0 ? createElement("table", {}, rows) : createElement("p", {}, "Not measured in these trials."));
}

function createSchemeChoice(filters) {
  const ids = listDistinct(trials, "scheme");
  const boxes = ids.map((id) => createElement("input", {
    type: "checkbox", id: `compare-${id}`, value: id, checked: filters.compare.includes(id),
    onchange: () => changeFilters({ compare: boxes.filter((box) => box.checked).map((box) => box.value) }),
  }));
  return ids.length > 2 && createElement("fieldset", {}, createElement("legend", {}, "Show only these schemes"),
    boxes.map((box) => createElement("label", {}, box, box.value)));
}

function createComparisonView(shown, filters) {
  const compared = shown.filter((t) => filters.compare.length === 0 || filters.compare.includes(t.scheme));
  const byScheme = Map.groupBy(compared, (t) => t.scheme);
  const passed = compared.map((t) => (t.verdict === "pass" ? t : { scheme: t.scheme }));
  return [createHeading("Schemes side by side"), createSchemeChoice(filters), !compared.length ? createNoMatch() : [
    createLegend(), createCountTable(compared, filters, "scheme"),
    createElement("div", { className: "columns" },
      createChart("Patch size", "The median size of a trial's first patch.", byScheme, "bytes", formatBytes),
      createChart("Start-up cost", "The median time to attach, in trials that passed. The model is not timed.",
        Map.groupBy(passed, (t) => t.scheme), "micros", formatMicros)),
    createDefinitions([...byScheme.keys()].sort().map((id) => [id, describeScheme(id)])),
  ]];
}

function describeScheme(id) {
  const scheme = schemes.get(id);
  return [scheme?.about, scheme?.claims && `Claims: ${scheme.claims}.`].filter(Boolean).join(" ");
}
