known:
  - case: inlining/*
    scheme: prepend
    api: 21-
    outcome: stale
    reason: ART inlines the old method into callers that the patch leaves out.
