version: "2"
run:
  tests: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
    - wastedassign
  settings:
    misspell:
      ignore-rules:
        - cancelled
  exclusions:
    presets:
      - std-error-handling
    rules:
      # These functions stand in tables, whose type gives them the error.
      - linters: [unparam]
        path: ^(lab/cheat_.*|client/lobby_replicas_test|internal/state/bench_test)\.go$
        text: \(error\) is always nil
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable:
    - gofmt
