about: The compiled caller holds its own copy of a method that returns a constant.
changes: [method-body]
api: 21-
bite:
  outcomes: [stale]
probes:
  - call: app.Cart.total
    returns: {base: "10", fix: $mark}
steps:
  - compile: speed
  - probe: base
  - apply: fix
  - restart
  - probe: fix
