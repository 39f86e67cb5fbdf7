name: CI
on:
  push:
  pull_request:
  schedule:
    - cron: "43 3 * * 1" # for vulnerabilities that are found while nothing changes
permissions:
  contents: read
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true
jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: 1.27.x
          check-latest: true
      - name: Allow user namespaces, which the sandbox's tests need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Lint and test
        # Root, because the container tests start a Docker engine of their own.
        run: sudo --preserve-env env "PATH=$PATH" bash .ci/run

  vulnerabilities:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: stable # as for a release, whose standard library is the one that counts
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...
