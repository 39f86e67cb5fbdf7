about: The Application has a superclass, state and methods that name a patched class, and its own code changes too.
changes: [method-body, early-code]
stateful: true
application: app.App
probes:
  - call: app.Price.report
    returns: {base: built base app 10 10, fix: built base fixed $mark $mark}
steps:
  - probe: base
  - apply: fix
  - restart
  - probe: fix
