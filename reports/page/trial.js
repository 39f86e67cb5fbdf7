// The list of trials, and the view of one.

const pageSize = 100;

const getTrialAddress = (t) =>
  ({ trial: t.case, scheme: t.scheme, device: t.device, repeat: t.repeat > 1 && t.repeat });
const formatTrialName = (t) => `${t.case} with ${t.scheme} on ${t.device}`;
const createNoMatch = () => createElement("p", { className: "panel" }, "None of this report's trials matches. ",
  createLink({ view: "trials" }, {}, "Show them all"));

function createTrialRow(t) {
  const remarks = [t.flaky && "flaky", t.repeats.length > 1 && `repeat ${t.repeat}`, t.outcome, t.reason];
  return createLink(getTrialAddress(t), { className: "row" }, createBadge(t.state),
    [t.case, t.scheme, t.device, remarks.filter(Boolean).join(": ")]
      .map((text) => createElement("span", { title: text }, text)));
}

// Only rowCount rows exist at first.
function createListView(shown, rowCount) {
  const list = createElement("div", { id: "trials" });
  const addRows = (count) => {
    list.append(...shown.slice(list.children.length, list.children.length + count).map(createTrialRow));
    more.hidden = list.children.length === shown.length;
  };
  const more = createElement("button", { type: "button", id: "more", onclick: () => {
    const firstNew = list.children.length;
    addRows(pageSize);
    list.children[firstNew].focus();
  } }, "Show more");
  addRows(Math.max(rowCount, pageSize));
  return [createHeading(`${formatCount(shown.length, "trial")}, the worst first`), list, more];
}

// mergeSteps returns the recorded steps in order with the steps of the case that happen outside the app, such as the
// injected faults. A hot patch and a retry add recorded probes that the case does not list.
function mergeSteps(recorded, planned) {
  const rows = [];
  let next = 0;
  for (const [index, step] of planned.entries()) {
    const isRecorded = ["probe", "apply", "roll-back", "settle", "wait"].includes(step.do);
    if (next === recorded.length) {
      rows.push({ do: step.do, build: step.object, text: step.text, fault: step.fault, state: "unreached" });
    } else if (!isRecorded) {
      rows.push({ do: step.do, build: step.object, text: step.text, fault: step.fault });
    } else {
      const isRepeated = () => recorded[next].retried || recorded[next].do !== step.do;
      while (next < recorded.length - 1 && isRepeated()) rows.push(recorded[next++]);
      const row = { ...recorded[next++], text: step.text, fault: step.fault };
      rows.push(row);
      const following = recorded[next];
      if (step.do === "apply" && planned[index + 1]?.do !== "probe" && following?.do === "probe" &&
        following.start === row.start) {
        rows.push({ ...recorded[next++], text: "The patch is hot, so the same process is probed too." });
      }
    }
  }
  return rows.concat(recorded.slice(next));
}

function describeExpectation(step) {
  if (step.do !== "probe" || step.state === "unreached") return "";
  if (step.want?.crash) return `Expects a crash with “${step.want.crash}”.`;
  if (step.want?.refused) return `Expects the last patch to be refused, and the values of ${step.build}.`;
  return `Expects the values of ${step.build}` +
    (step.want?.or ? `, or of ${step.want.or} if the scheme reports that its patch is not in effect.` : ".");
}

// stepResults has the style and the text for each state of a step.
const stepResults = new Map([
  ["met", ["pass", "✓ as expected"]], ["allowed", ["pass", "✓ allowed"]], ["failed", ["fail", "✗ failed"]],
  ["retried", ["neutral", "another start follows"]], ["undecided", ["inconclusive", "? failed"]],
  ["unclaimed", ["neutral", "○ not claimed"]], ["unreached", ["neutral", "not reached"]],
]);

// createTable labels each cell with its column, which a narrow screen shows in place of the headings.
function createTable(className, headings, rows) {
  for (const row of rows) [...row.cells].forEach((cell, column) => cell.setAttribute("data-label", headings[column]));
  return createElement("table", { className: `details ${className}` },
    createElement("thead", {}, createElement("tr", {}, headings.map((text) => createHeader("col", text)))),
    createElement("tbody", {}, rows));
}

const createRow = (className, ...cells) =>
  createElement("tr", { className }, cells.map((content) => createElement("td", {}, content)));

function createStepTable(steps) {
  const firstPatch = steps.findIndex((step) => step.do === "apply");
  return createTable("steps", ["Start", "Step", "Scheme status", "Observed", "Result"], steps.map((step, index) => {
    const [style, result] = stepResults.get(step.state) ?? [];
    const isControl = step.do === "probe" && (firstPatch < 0 || index < firstPatch);
    const description = [step.text, describeExpectation(step)].filter(Boolean).join(" ");
    return createRow(step.state ?? "", step.start && String(step.start), [
      createElement("b", {}, [step.do, step.build].filter(Boolean).join(" ")),
      isControl && createElement("span", { className: "tag" }, "control"),
      step.fault && createElement("span", { className: "tag fault" }, "injected fault"),
      description && createElement("div", { className: "note" }, description),
    ], step.status, step.observed?.join("\n"),
    result && createElement("span", { className: `badge ${style}` }, result));
  }));
}

const createEvidenceLinks = (paths) => paths.map((path) =>
  [createElement("a", { href: path }, path.slice(path.indexOf("-") + 1)), " "]);

function describeCase(t) {
  const c = cases.get(t.case);
  const hasReport = /^https?:\/\//i.test(c?.report ?? "");
  return c && [c.about, c.changes && ` The fix changes: ${c.changes.join(", ")}.`,
    hasReport && [" It reproduces ", createElement("a", { href: c.report, rel: "noreferrer" }, c.report), "."]];
}

function createTrialView(t) {
  const createSection = (title, term, ...content) => content.some(Boolean) &&
    [createElement("h3", {}, title), term && createNote(definitions.get(term)), content];
  const createTextBlock = (lines, className = "") => lines && createElement("pre", { className }, lines.join("\n"));
  const steps = t.steps && mergeSteps(t.steps, cases.get(t.case)?.steps ?? []);
  const measurements = [`API ${t.api}`, `targetSdk ${t.target}`, formatKind(t.kind), `${t.seconds.toPrecision(3)} s`,
    t.bytes && `patch ${formatCount(t.bytes, "byte")}`, t.micros && `start-up cost ${formatMicros(t.micros)}`];
  return [createHeading(formatTrialName(t)),
    createElement("p", { className: `panel result ${t.state}` }, createBadge(t.verdict), " ",
      t.reason || definitions.get(t.verdict)),
    createDefinitions([
      ["Case", describeCase(t)], ["Scheme", describeScheme(t.scheme)],
      ["Verdict", t.reason && `${t.verdict}: ${definitions.get(t.verdict)}`],
      ["Outcome", t.outcome && `${t.outcome}: ${definitions.get(t.outcome) ?? ""}`],
      ["Known failure", t.known], ["Skipped", t.skipped && definitions.get("skipped")],
      ["Repeats", t.repeats.length > 1 && [t.flaky && `Flaky. ${definitions.get("flaky")} `, t.repeats.map((other) => [
        createLink(getTrialAddress(other), { ariaCurrent: other === t ? "page" : null },
          createBadge(other.state, `${other.repeat}: ${other.state}`)), " "])]],
      ["Measured", measurements.filter(Boolean).join(" · ")],
    ]),
    createSection("The model's explanation", "", createTextBlock(t.why)),
    createSection("Steps", "", steps && [createStepTable(steps), t.checked && createNote(definitions.get("checks"))]),
    createSection("The control without the scheme", "control", t.control && [createElement("p", {}, t.control.result),
      t.control.steps && createStepTable(t.control.steps)]),
    createSection("Diagnostic log lines", "", createTextBlock(t.log)),
    createSection("Preconditions", "preconditions", t.preconditions && createTable("",
      ["Precondition", "Expected", "Actual", "Met"], t.preconditions.map((cells) => createRow("", ...cells)))),
    createSection("Earlier attempts, which ended in an error", "", t.attempts && createElement("ol", {},
      t.attempts.map(([error, ...paths]) =>
        createElement("li", {}, createTextBlock([error]), createEvidenceLinks(paths))))),
    createSection("Evidence", "", t.evidence && [
      createElement("p", { id: "evidence" }, createEvidenceLinks(t.evidence)),
      t.evidence.filter((path) => path.endsWith(".apk.parts")).map((path) => createNote(
        "An APK that shares bytes with another is stored in parts. To join them, run in this directory: ",
        createElement("code", {}, `patchproof report apk ${path} --out app.apk`)))]),
    createSection("Rerun", "", t.rerun && [createTextBlock([t.rerun], "command"),
      t.rerun.includes("PATH/TO") && createNote("Replace PATH/TO with the directory on your machine.")])];
}

// getSearchText returns, in lower case, the text that the view of t has of its own and of its case.
function getSearchText(t) {
  const c = cases.get(t.case);
  const describeSteps = (steps) => steps?.map((step) => [step.do, step.build, step.status, step.observed]);
  return t.searchText ??= [t.case, t.scheme, t.device, t.verdict, t.outcome, t.reason, t.known, t.why, t.log,
    t.preconditions, t.attempts?.map(([error]) => error), describeSteps(t.steps), describeSteps(t.control?.steps),
    c?.about, c?.report, c?.steps?.map((step) => step.text)].flat(Infinity).join(" ").toLowerCase();
}
