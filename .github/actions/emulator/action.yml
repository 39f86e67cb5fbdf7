name: Emulator image
description: Makes a hosted Linux runner ready for emulator:API. Needs patchproof on PATH.
inputs:
  api:
    description: The API level, or an image's version such as 37.2-16k.
    required: true
  accept-license:
    description: "true if you accept the Android SDK license, https://developer.android.com/studio/terms"
    required: true
runs:
  using: composite
  steps:
    - name: Free disk space
      if: runner.environment == 'github-hosted'
      shell: bash
      run: sudo rm -rf /usr/share/dotnet /usr/share/swift /usr/local/.ghcup /opt/hostedtoolcache/CodeQL
    - id: recipe
      name: Name the image's recipe
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../../devices/emulator"
        echo "hash=$(cat catalog.go ../apilevel/apilevel.go image/* | sha256sum | cut -c1-16)" >>"$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/emulator.tar.zst
        key: patchproof-emulator-${{ inputs.api }}-${{ steps.recipe.outputs.hash }}
    - name: Load or build the image
      shell: bash
      env:
        API: ${{ inputs.api }}
        ACCEPT: ${{ inputs.accept-license == 'true' }}
      run: |
        saved=$RUNNER_TEMP/emulator.tar.zst
        if [ -f "$saved" ]; then zstd -dc "$saved" | docker load; fi
        image=$(patchproof image build "$API" --accept-license="$ACCEPT")
        if [ ! -f "$saved" ]; then docker save "$image" | zstd -T0 -o "$saved"; fi
    # Saved now, because the cache action's own saving is skipped when a later step fails.
    - uses: actions/cache/save@v6
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/emulator.tar.zst
        key: ${{ steps.cache.outputs.cache-primary-key }}
    # The engine runs as root, so the runner's user needs no access to /dev/kvm.
    - name: Check KVM, Docker and the disk
      shell: bash
      run: |
        rm -rf "$RUNNER_TEMP/emulator.tar.zst" "${PATCHPROOF_HOME:-$HOME/.cache/patchproof}/downloads"
        df -h .
        patchproof doctor || true
        test -c /dev/kvm
