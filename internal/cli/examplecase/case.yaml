# The reference is docs/cases.md. Each directory beside this file is a build. base is installed first, and any other
# has only the files that differ from it. A run compiles the builds again after a change of their Java.
about: A rounding bug is fixed in a small method, which the runtime may have inlined into its unchanged caller.
# report: https://example.com/issues/1

# A scheme claims the case if it claims all these kinds of change.
changes: [method-body]
api: 19-

# Static methods without arguments, and what each returns in each build. $mark is the random value of Mark.VALUE.
probes:
  - call: app.Cart.total
    returns: {base: "19", fix: "20"}
  - call: app.Price.revision
    returns: {base: "0", fix: $mark}

steps:
  - probe: base # the control: the bug must be there
  - apply: fix
  - restart
  - probe: fix
