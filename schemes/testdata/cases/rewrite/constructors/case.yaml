about: The fix changes constructors, their arguments to this(...) and super(...), and one that captures values.
changes: [method-body]
probes:
  - call: app.Cart.describeItems
    returns: {base: "label 1 10 old; label 2 20 old; calls 2", fix: "label 1 11 $mark; label 2 21 $mark; calls 2"}
  - call: app.Cart.describeCaptured
    returns: {base: "early 7 1.5, late old", fix: "early 7 1.5, late $mark"}
steps:
  - probe: base
  - apply: fix
  - restart
  - probe: fix
