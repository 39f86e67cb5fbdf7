# Called from a vendor's repository; see docs/ci.md.
name: Certify
on:
  workflow_call:
    inputs:
      scheme:
        description: The scheme's directory in the calling repository.
        type: string
        required: true
      levels:
        description: Some of the claimed API levels, such as 19,24-28. By default all of them.
        type: string
        default: ""
      setup:
        description: A shell command that builds what the scheme needs, run at the repository's root.
        type: string
        default: ""
      java-version:
        description: The version of Temurin for the setup, the shim and the hooks. By default the runner's own Java.
        type: string
        default: ""
      accept-android-sdk-license:
        description: You accept https://developer.android.com/studio/terms for the emulator images.
        type: boolean
        required: true
      attest:
        description: Attest the certificate. A private repository needs a plan that has attestations.
        type: boolean
        default: true
    secrets:
      variables:
        description: NAME=VALUE lines, for the setup and for the hooks whose hooks.env names them.
        required: false
defaults:
  run:
    shell: bash
    working-directory: vendor
env:
  SCHEME: ${{ inputs.scheme }}
  LEVELS: ${{ inputs.levels }}
jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      apis: ${{ steps.plan.outputs.apis }}
    steps:
      - &vendor
        uses: actions/checkout@v7
        with:
          path: vendor
          persist-credentials: false
      # The harness comes from this file's own commit, so the attestation's signer names it too.
      - &harness
        uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: patchproof
          persist-credentials: false
      - &setup
        uses: ./patchproof/.github/actions/vendor
        with:
          java-version: ${{ inputs.java-version }}
          setup: ${{ inputs.setup }}
          variables: ${{ secrets.variables }}
      - id: plan
        run: |
          apis=$(patchproof certify --scheme "$SCHEME" --device emulator ${LEVELS:+--api "$LEVELS"} --plan --json | jq -c .apis)
          echo "apis=$apis" >>"$GITHUB_OUTPUT"

  trials:
    name: API ${{ matrix.api }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 130
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        api: ${{ fromJSON(needs.plan.outputs.apis) }}
    steps:
      - *vendor
      - *harness
      - *setup
      - uses: ./patchproof/.github/actions/emulator
        with:
          api: ${{ matrix.api }}
          accept-license: ${{ inputs.accept-android-sdk-license }}
      - name: Run the trials
        timeout-minutes: ${{ matrix.api < 26 && 50 || matrix.api < 31 && 65 || 90 }}
        env:
          API: ${{ matrix.api }}
          SECRET_VARIABLES: ${{ secrets.variables }}
        # Status 1 is a finding, which belongs in the certificate.
        run: |
          with-secrets patchproof run --scheme "$SCHEME" --device "emulator:$API" --self-check \
            --out "$RUNNER_TEMP/results/$API" || [ $? = 1 ]
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: patchproof-shard-${{ matrix.api }}
          path: ${{ runner.temp }}/results
          overwrite: true
          retention-days: 7

  certify:
    needs: [plan, trials]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - *vendor
      - *harness
      - *setup
      - uses: actions/download-artifact@v8
        with:
          pattern: patchproof-shard-*
          merge-multiple: true # each artifact contains a directory named after its level
          path: ${{ runner.temp }}/shards
      - name: Certify
        env:
          APIS: ${{ needs.plan.outputs.apis }}
        run: |
          devices=$(jq -r 'map("emulator:\(.)") | join(",")' <<<"$APIS")
          patchproof report merge --out "$RUNNER_TEMP/merged" --expect-devices "$devices" "$RUNNER_TEMP"/shards/*
          patchproof report markdown "$RUNNER_TEMP/merged" >>"$GITHUB_STEP_SUMMARY"
          patchproof certify --scheme "$SCHEME" ${LEVELS:+--api "$LEVELS"} --from "$RUNNER_TEMP/merged" \
            --out "$RUNNER_TEMP/certificate"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: patchproof-certificate
          path: ${{ runner.temp }}/certificate
          overwrite: true

  # The only job that can sign runs none of the vendor's code. It has the caller's permissions, which need no
  # id-token or attestations if attest is false.
  verify:
    needs: certify
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - *harness
      - uses: actions/setup-go@v7
        with:
          go-version: 1.27.x
          check-latest: true
          cache: false # the other jobs save theirs after the vendor's code has run
      - run: go install ./cmd/patchproof
        working-directory: patchproof
      - uses: actions/download-artifact@v8
        with:
          name: patchproof-certificate
          path: certificate
      - run: patchproof verify .
        working-directory: certificate
      - uses: actions/attest-build-provenance@v4
        if: inputs.attest
        with:
          subject-path: certificate/certificate.json
