// The top of the page: the certificate's result, the totals, and what the trials ran on.

const maxVisibleItems = 5;

// createList shows the first items, and the others on request.
function createList(title, items, ...more) {
  if (!items) return null;
  const createItems = (texts) => createElement("ul", {}, texts.map((text) => createElement("li", {}, text)));
  const rest = items.slice(maxVisibleItems);
  return createElement("section", {},
    createElement("h2", {}, `${title} (${items.length}) `, more), createItems(items.slice(0, maxVisibleItems)),
    rest.length > 0 &&
      createElement("details", {}, createElement("summary", {}, `${rest.length} more`), createItems(rest)));
}

// Only the first view has the certificate in full. The others keep its result and link to it.
function createCertificate(certificate, isFirstView) {
  const result = createElement("p", { className: "result" }, createBadge(certificate.verdict, certificate.result), " ",
    certificate.meaning, !isFirstView && certificate.scope && [" ", createLink({}, {}, "Scope and reasons")]);
  if (!isFirstView) return createElement("div", { className: `panel ${certificate.verdict}` }, result);
  return createElement("div", { className: `panel ${certificate.verdict}` }, result,
    createList("Problems", certificate.problems),
    certificate.scope && createDefinitions(certificate.scope),
    createList("Judged worse by the current verdict rule", certificate.rejudged),
    createList("Failed", certificate.failures, createLink({ view: "trials", verdict: "fail" }, {}, "Show the trials")),
    createList("Missing evidence", certificate.missing),
    certificate.basis && createNote(`This is ${certificate.basis}. To check `,
      createElement("a", { href: "certificate.json" }, "certificate.json"), " against the evidence, run ",
      createElement("code", {}, "patchproof verify ."), " in this directory.",
      certificate.self_check && [" In the devices' ",
        createElement("a", { href: "self-check/index.html" }, "self-check"),
        ", a known bad scheme must fail and a known good one must pass."]));
}

function renderHeader(isFirstView) {
  getElement("certificate").replaceChildren(run.certificate ? createCertificate(run.certificate, isFirstView) : "");
  getElement("totals").textContent = run.totals;
  getElement("provenance").replaceChildren(createElement("div", {},
    run.omissions?.map((line) => createElement("p", { className: "panel inconclusive" }, line)),
    createNote(run.provenance.join(" ")),
    run.superseded && createElement("details", { className: "note" },
      createElement("summary", {}, `These trials are of ${run.superseded[0]}.`), run.superseded[1]),
    isFirstView && createList("Rules of known failures that no longer match one", run.outdated)));
  getElement("harness").textContent = [run.harness, run.suite && `suite ${run.suite}`].filter(Boolean).join(" · ");
}
