about: Strings, plurals, arrays and numbers are read through the Context.
changes: [method-body]
probes:
  - call: app.Entry.run
    returns:
      base: old Hello Ann, café/1 item/3 items/[a, Hello %s, café]/7/true/raw/missing
      fix: new $mark Hello Ann, café/1 item/3 items/[a, Hello %s, café]/7/true/raw/missing
steps:
  - probe: base
  - apply: fix
  - restart
  - probe: fix
