- id: connote
  name: connote check
  description: Finds image descriptions that state no gender and still signal one.
  entry: connote check --skip-unrelated
  language: python
  files: (?i)\.(x?html?|svg|md|mdx|markdown|jsx?|tsx|vue|jsonl?|ndjson|csv|tsv|txt)$
  # One process loads the model once.
  require_serial: true
  # Warnings do not fail the hook, and pre-commit hides the output of a hook that passes.
  verbose: true
