# Where the built-in runtime differs from the corpus, and why. The test in internal/replay fails on a
# difference that is not here, and on an entry that no longer differs. An entry is:
#
#   - program: a07-field-layout
#     lines: {22: [9, 14]} # by run
#     reason: ...
- program: a07-field-layout
  lines:
    40: [14]
    43: [14]
    46: [14]
    47: [14]
    52: [14]
    55: [14]
    56: [14]
    61: [14]
    64: [14]
    70: [14]
    73: [14]
  reason: >-
    A read past the end of an object returned 0 on the real VM. The model reports it as undefined.
- program: a07-field-layout
  lines:
    74: [15]
  reason: >-
    The real VM read an invalid string and ran out of memory. The cause is not known.
- program: a15-loader-setups
  lines:
    183: [1, 2]
    192: [1, 2]
    210: [1, 2]
  reason: >-
    A string at an index outside the dex file is read before the recorded exception. The model reports it as
    undefined.
- program: m02-try-blocks
  lines:
    8: [0]
    15: [0]
    29: [0]
    36: [0]
    50: [0]
    51: [0]
    52: [0]
    57: [0]
    58: [0]
    59: [0]
    71: [0]
    72: [0]
    73: [0]
    78: [0]
    79: [0]
    80: [0]
  reason: >-
    A stale type index selects another class, past whose end the real VM read false. The model reports it as
    undefined.
- program: m06-always-throws-guarded
  lines:
    30: [0]
    34: [0]
    42: [0]
    46: [0]
  reason: >-
    The call returns into the machine code of the other branch. The model has no machine code, and reports a crash.
