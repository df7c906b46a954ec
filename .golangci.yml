version: "2"

run:
  build-tags: [qwen, manpage]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/skillpanel/skillpanel]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - gosec
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - testifylint
    - unconvert
    - unparam
    - usetesting
  exclusions:
    presets: [std-error-handling]
    rules:
      # Tests run programs, make odd modes and use seeded randomness on purpose.
      - {path: '_test\.go|daemontest/', linters: [gosec]}
  settings:
    gosec:
      # Reading the paths that the user and Qwen Code name is the program's job.
      excludes: [G304]
    modernize: {disable: [stringsbuilder]}
    nolintlint: {require-explanation: true, require-specific: true}
    depguard:
      # Imports point downwards only: cmd, ui, daemon, settingsstore, model.
      rules:
        model:
          files: ["**/model/*.go"]
          deny:
            - {pkg: github.com/skillpanel/skillpanel, desc: model is the bottom layer}
            - {pkg: os, desc: model does no I/O}
            - {pkg: net, desc: model does no I/O}
        settingsstore:
          files: ["**/settingsstore/**"]
          deny:
            - {pkg: github.com/skillpanel/skillpanel/daemon, desc: imports point downwards}
            - &ui {pkg: github.com/skillpanel/skillpanel/ui, desc: imports point downwards}
            - &cmd {pkg: github.com/skillpanel/skillpanel/cmd, desc: imports point downwards}
        daemon:
          files: ["**/daemon/**"]
          deny: [*ui, *cmd]
        client:
          files: ["**/daemon/client/*.go", "!$test"]
          deny:
            - {pkg: github.com/skillpanel/skillpanel/daemon, desc: the SDK imports only model}
            - {pkg: github.com/skillpanel/skillpanel/settingsstore, desc: the SDK imports only model}
        ui:
          files: ["**/ui/**"]
          list-mode: lax
          allow: [github.com/skillpanel/skillpanel/daemon/client, github.com/skillpanel/skillpanel/model]
          deny:
            - {pkg: github.com/skillpanel/skillpanel, desc: the panel knows only the client and model}
        tests:
          files: ["!$test"]
          deny:
            - {pkg: github.com/skillpanel/skillpanel/daemon/daemontest, desc: only for tests}
