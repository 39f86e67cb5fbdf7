version: 2
project_name: patchproof
builds:
  - main: ./cmd/patchproof
    env: [CGO_ENABLED=0]
    # The version is the one that Go stamps from the tag, as it is under `go install`.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
archives:
  - files: [LICENSE, NOTICE, README.md, CHANGELOG.md, CONTRIBUTING.md, docs/*]
    format_overrides:
      - goos: windows
        formats: [zip]
changelog:
  disable: true
release:
  draft: true
  header: See [CHANGELOG.md](https://github.com/patchproof/patchproof/blob/{{ .Tag }}/CHANGELOG.md).
