version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - ginkgolinter
    - gocritic
    - lll
    - misspell
    - modernize
    - nolintlint
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    depguard: # docs/design.md explains the direction of imports
      rules:
        leaves:
          list-mode: lax
          files: ["${config-path}/devices/apilevel/**", "${config-path}/internal/fsutil/**", "${config-path}/internal/textutil/**", "!$test"]
          deny: [{pkg: github.com/patchproof/patchproof, desc: imports run one way}]
        android:
          list-mode: lax
          files: ["${config-path}/internal/android/**", "!$test"]
          deny: [{pkg: github.com/patchproof/patchproof, desc: imports run one way}]
          allow:
            - github.com/patchproof/patchproof/devices/apilevel
            - github.com/patchproof/patchproof/internal/activity
            - github.com/patchproof/patchproof/internal/android
            - github.com/patchproof/patchproof/internal/fsutil
            - github.com/patchproof/patchproof/internal/textutil
            - github.com/patchproof/patchproof/devices/logcat
        guests:
          list-mode: lax
          files: ["${config-path}/internal/guest/**", "${config-path}/internal/model/**", "${config-path}/internal/headless/**", "!$test"]
          deny: [{pkg: github.com/patchproof/patchproof, desc: imports run one way}]
          allow:
            - github.com/patchproof/patchproof/devices/apilevel
            - github.com/patchproof/patchproof/internal/android
            - github.com/patchproof/patchproof/internal/fsutil
            - github.com/patchproof/patchproof/internal/textutil
            - github.com/patchproof/patchproof/devices/adb
            - github.com/patchproof/patchproof/devices/logcat
            - github.com/patchproof/patchproof/internal/guest
            - github.com/patchproof/patchproof/internal/headless
            - github.com/patchproof/patchproof/internal/model
        devices:
          list-mode: lax
          files: ["${config-path}/devices/**", "!$test"]
          deny: [{pkg: github.com/patchproof/patchproof, desc: imports run one way}]
          allow:
            - github.com/patchproof/patchproof/devices
            - github.com/patchproof/patchproof/internal/android
            - github.com/patchproof/patchproof/internal/fsutil
            - github.com/patchproof/patchproof/internal/textutil
            - github.com/patchproof/patchproof/internal/guest
            - github.com/patchproof/patchproof/internal/headless
            - github.com/patchproof/patchproof/internal/model
        schemes:
          list-mode: lax
          files: ["${config-path}/fixtures/**", "${config-path}/schemes/**", "!$test"]
          deny: [{pkg: github.com/patchproof/patchproof, desc: imports run one way}]
          allow:
            - github.com/patchproof/patchproof/devices/apilevel
            - github.com/patchproof/patchproof/internal/android
            - github.com/patchproof/patchproof/internal/fsutil
            - github.com/patchproof/patchproof/internal/textutil
            - github.com/patchproof/patchproof/fixtures
            - github.com/patchproof/patchproof/internal/activity
            - github.com/patchproof/patchproof/internal/yamlfile
            - github.com/patchproof/patchproof/schemes
        runner:
          files: ["${config-path}/runner/**", "!$test"]
          deny:
            - {pkg: github.com/patchproof/patchproof/reports, desc: the runner is below it}
            - {pkg: github.com/patchproof/patchproof/suites, desc: the runner is below it}
            - {pkg: github.com/patchproof/patchproof/internal/cli, desc: the runner is below it}
        reports:
          files: ["${config-path}/reports/**", "${config-path}/internal/check/**", "${config-path}/internal/replay/**", "${config-path}/internal/try/**", "!$test"]
          deny:
            - {pkg: github.com/patchproof/patchproof/suites, desc: only an entry point imports it}
            - {pkg: github.com/patchproof/patchproof/internal/cli, desc: only an entry point imports it}
        production:
          files: ["$all", "!$test"]
          deny:
            - {pkg: github.com/patchproof/patchproof/internal/testutil, desc: only tests import it}
    lll:
      line-length: 120
    misspell:
      locale: US
  exclusions:
    presets:
      - std-error-handling
    rules:
      - {linters: [lll], source: "^//go:generate "}
      - {linters: [staticcheck], path: ^suites/, text: ST1001} # Ginkgo and Gomega are made for dot imports
formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/patchproof/patchproof
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
