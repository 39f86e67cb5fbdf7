about: A price list uses sorted, concurrent and cached collections.
changes: [method-body]
probes:
  - call: app.Entry.run
    returns:
      base: old {pear=3, plum=5}/[fig, pear]/[b, c]/12.35/2024-03-01/a+b%26c
      fix: new $mark {pear=3, plum=5}/[fig, pear]/[b, c]/12.35/2024-03-01/a+b%26c
steps:
  - probe: base
  - apply: fix
  - restart
  - probe: fix
