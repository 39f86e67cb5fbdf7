# Called from a vendor's repository; see docs/ci.md.
name: Vendor nightly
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
      cases:
        description: A directory of your own cases.
        type: string
        default: ""
      known:
        description: A file of known failures.
        type: string
        default: ""
      device:
        description: emulator, or builtin for the model, which needs no license.
        type: string
        default: emulator
      accept-android-sdk-license:
        description: You accept https://developer.android.com/studio/terms for the emulator images.
        type: boolean
        default: false
      name:
        description: The prefix of the artifacts' names. Each call of this workflow in a repository needs its own.
        type: string
        default: patchproof-nightly
    secrets:
      variables:
        description: NAME=VALUE lines, for the setup and for the hooks whose hooks.env names them.
        required: false
permissions:
  contents: read
defaults:
  run:
    shell: bash
    working-directory: vendor
env:
  SCHEME: ${{ inputs.scheme }}
  LEVELS: ${{ inputs.levels }}
  CASES: ${{ inputs.cases }}
  KNOWN: ${{ inputs.known }}
  DEVICE: ${{ inputs.device }}
  NAME: ${{ inputs.name }}
jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    outputs:
      apis: ${{ steps.plan.outputs.apis }}
    steps:
      - &vendor
        uses: actions/checkout@v7
        with:
          path: vendor
          persist-credentials: false
      # The harness comes from this file's own commit.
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
        name: List the levels
        run: |
          [[ $DEVICE =~ ^(emulator|builtin)$ ]] || { echo "device is '$DEVICE', expected emulator or builtin" >&2; exit 2; }
          apis=$(patchproof certify --scheme "$SCHEME" --device "$DEVICE" ${LEVELS:+--api "$LEVELS"} --plan --json |
            jq -c '[.trials[].api] | unique')
          [ "$apis" != '[]' ] || { echo "$DEVICE has none of the selected levels" >&2; exit 2; }
          echo "apis=$apis" >>"$GITHUB_OUTPUT"

  trials:
    name: API ${{ matrix.api }}
    needs: plan
    runs-on: ubuntu-24.04
    timeout-minutes: 130
    strategy:
      fail-fast: false
      matrix:
        api: ${{ fromJSON(needs.plan.outputs.apis) }}
    steps:
      - *vendor
      - *harness
      - *setup
      - uses: ./patchproof/.github/actions/emulator
        if: inputs.device == 'emulator'
        with:
          api: ${{ matrix.api }}
          accept-license: ${{ inputs.accept-android-sdk-license }}
      - name: Run the trials
        timeout-minutes: ${{ matrix.api < 26 && 50 || matrix.api < 31 && 65 || 90 }}
        env:
          API: ${{ matrix.api }}
          SECRET_VARIABLES: ${{ secrets.variables }}
        run: |
          with-secrets patchproof run --scheme "$SCHEME" --device "$DEVICE:$API" ${CASES:+--cases "$CASES"} \
            ${KNOWN:+--known "$KNOWN"} --out "$RUNNER_TEMP/results/$API"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: ${{ inputs.name }}-shard-${{ matrix.api }}
          path: ${{ runner.temp }}/results
          overwrite: true
          retention-days: 7

  # The only job that can read earlier runs has no secret, and runs none of the vendor's code.
  report:
    needs: [plan, trials]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: read
      actions: read
    defaults:
      run:
        shell: bash
        working-directory: .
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
          pattern: ${{ inputs.name }}-shard-*
          merge-multiple: true # each artifact contains a directory named after its level
          path: shards
      - id: merge
        name: Merge the levels
        env:
          APIS: ${{ needs.plan.outputs.apis }}
        run: |
          devices=$(jq -r 'map("\(env.DEVICE):\(.)") | join(",")' <<<"$APIS")
          # A level that stored no trial has only an empty directory.
          mapfile -t shards < <(find shards -maxdepth 2 \( -name results.json -o -name journal.jsonl \) -printf '%h\n' | sort -u)
          [ ${#shards[@]} -gt 0 ] || { echo "No level has results." | tee -a "$GITHUB_STEP_SUMMARY" >&2; exit 2; }
          patchproof report merge --partial --out report --expect-devices "$devices" "${shards[@]}"
          echo "complete=$(jq '.run.gaps == null and all(.trials[]; .verdict != "error")' report/results.json)" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ inputs.name }}-report
          path: report
          overwrite: true
      # A run with a gap or an error would hide the next run's regressions in those trials.
      - uses: actions/upload-artifact@v7
        if: steps.merge.outputs.complete == 'true'
        with:
          name: ${{ inputs.name }}-baseline
          path: report/results.json
          overwrite: true
      - name: Download the last complete run of this branch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts" --method GET -f "name=$NAME-baseline" -f per_page=100 |
            jq '[.artifacts[] | select(.expired | not) | .workflow_run |
              select(.head_branch == env.GITHUB_REF_NAME and .head_repository_id == .repository_id) |
              .id | select(. < (env.GITHUB_RUN_ID | tonumber))] | max // empty')
          [ -z "$run" ] || gh run download "$run" --repo "$GITHUB_REPOSITORY" --name "$NAME-baseline" --dir baseline
      - name: Write the job summary, and fail on a regression or a gap
        if: ${{ !cancelled() && steps.merge.outcome == 'success' }}
        env:
          COMPLETE: ${{ steps.merge.outputs.complete }}
        run: |
          status=0
          {
            if [ -d baseline ]; then
              patchproof report diff --markdown baseline report || status=$?
            else
              echo "There is no earlier complete run of this branch to compare with."
            fi
            echo
            patchproof report markdown report
          } >>"$GITHUB_STEP_SUMMARY"
          [ "$COMPLETE" = true ] || status=2
          exit $status
