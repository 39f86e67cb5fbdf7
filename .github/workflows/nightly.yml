name: Nightly
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
concurrency: nightly
jobs:
  levels:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    outputs:
      images: ${{ steps.list.outputs.images }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: 1.27.x
          check-latest: true
      - id: list
        run: |
          go run ./cmd/patchproof image list --json >images.json
          echo "images=$(jq -c 'map({api, version})' images.json)" >>"$GITHUB_OUTPUT"

  suites:
    name: API ${{ matrix.version }}
    needs: levels
    runs-on: ubuntu-24.04
    timeout-minutes: 130
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.levels.outputs.images) }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: 1.27.x
          check-latest: true
      - run: go install ./cmd/patchproof github.com/onsi/ginkgo/v2/ginkgo
      - uses: ./.github/actions/emulator
        with:
          api: ${{ matrix.version }}
          accept-license: ${{ vars.ACCEPT_ANDROID_SDK_LICENSE }}
      - run: ginkgo -r --fail-on-empty --timeout "${MINUTES}m" --github-output ./suites
        env:
          MINUTES: ${{ matrix.api < 26 && 50 || matrix.api < 31 && 65 || 90 }}
          PATCHPROOF_DEVICE: emulator:${{ matrix.version }}
          PATCHPROOF_OUT: ${{ runner.temp }}/results/${{ matrix.version }}
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.version }}
          path: ${{ runner.temp }}/results
          overwrite: true
          retention-days: 7

  report:
    needs: [levels, suites]
    if: ${{ !cancelled() && needs.levels.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-go@v7
        with:
          go-version: 1.27.x
          check-latest: true
      - run: go install ./cmd/patchproof
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true # each artifact contains a directory named after its level
          path: shards
      - name: Merge, and fail if a level is missing
        env:
          IMAGES: ${{ needs.levels.outputs.images }}
        run: |
          devices=$(jq -r 'map("emulator:\(.version)") | join(",")' <<<"$IMAGES")
          patchproof report merge --out report --expect-devices "$devices" shards/*
      - name: Write the job summary
        run: patchproof report markdown report >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report
          overwrite: true
