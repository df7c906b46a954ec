version: 2
project_name: skillpanel

before:
  hooks:
    - mkdir -p build/man build/completions
    - go run -tags manpage ./cmd/skillpanel man build/man
    - gzip -9nfr build/man
    - sh -c 'for shell in bash zsh fish; do go run ./cmd/skillpanel completion $shell > build/completions/skillpanel.$shell; done'

builds:
  - main: ./cmd/skillpanel
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # The version comes from the build info, which Go fills from the tag.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - README.md
      - LICENSE
      - CHANGELOG.md
      - docs/*
      - {src: build/man/*, dst: man}
      - {src: build/completions/*, dst: completions}

nfpms:
  - formats: [deb]
    description: See and switch the skills of a Qwen Code workspace
    maintainer: The skillpanel authors
    license: MIT
    section: utils
    contents:
      - {src: build/man/*, dst: /usr/share/man/man1/}
      - {src: build/completions/skillpanel.bash, dst: /usr/share/bash-completion/completions/skillpanel}
      - {src: build/completions/skillpanel.zsh, dst: /usr/share/zsh/vendor-completions/_skillpanel}
      - {src: build/completions/skillpanel.fish, dst: /usr/share/fish/vendor_completions.d/skillpanel.fish}
      - {src: LICENSE, dst: /usr/share/doc/skillpanel/copyright}

changelog:
  disable: true
