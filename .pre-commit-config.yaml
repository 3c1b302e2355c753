repos:
  - repo: local
    hooks:
      - id: lint
        name: ruff, mypy and import layers
        entry: scripts/lint
        language: script
        pass_filenames: false
      - id: test
        name: tests
        entry: scripts/test
        language: script
        pass_filenames: false
        stages: [pre-push]
