about: The fix inserts a lambda and an anonymous class, so the compiler gives the existing ones' names to other classes.
changes: [method-body, classes]
probes:
  - call: app.Price.describeAll
    returns: {base: "lambda 10, anonymous 10, default old", fix: "lambda $mark, anonymous 12, default $mark"}
steps:
  - probe: base
  - apply: fix
  - restart
  - probe: fix
