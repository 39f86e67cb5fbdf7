paths:
  .github/workflows/{certify,vendor-nightly}.yml:
    ignore:
      # GitHub has these two, but actionlint 1.7.12 does not know them yet.
      - 'property "workflow_(repository|sha)" is not defined'
