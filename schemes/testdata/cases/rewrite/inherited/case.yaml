about: The fix adds a super call, uses protected members of a platform class, and makes a method synchronized.
changes: [method-body]
probes:
  - call: app.Prices.describeAll
    returns: {base: old, fix: "[a] $mark true 2"}
steps:
  - probe: base
  - apply: fix
  - restart
  - probe: fix
