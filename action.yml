name: Connote check
description: Finds image descriptions that state no gender and still signal one, and annotates them.
branding:
  icon: eye
  color: purple

inputs:
  paths:
    description: Files and folders to check, separated by spaces or lines. Quote a name that has a space.
    default: .
  fail-on:
    description: The least severity that fails the step (warning, error or never). By default, as in connote.toml.
    default: ""
  config:
    description: A settings file to use in place of the nearest connote.toml.
    default: ""
  baseline:
    description: A file of accepted findings, from --write-baseline.
    default: ""
  sarif-file:
    description: Write all findings to this file for code scanning, in place of annotations.
    default: ""
  url:
    description: A Connote gateway that should do the work. By default, the embedded model does.
    default: ""
  api-key:
    description: The key for that gateway.
    default: ""
  args:
    description: More arguments for connote check.
    default: ""
  python-version:
    description: The Python to install Connote with. The job's own Python is left as it is.
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false
    - name: Install Connote
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/connote"
        bin="$RUNNER_TEMP/connote/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)"
        "$bin/python" -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Check descriptions
      shell: bash
      # Inputs arrive as variables, so that no input can become a command.
      env:
        PATHS: ${{ inputs.paths }}
        FAIL_ON: ${{ inputs.fail-on }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        ARGS: ${{ inputs.args }}
        CONNOTE_URL: ${{ inputs.url || env.CONNOTE_URL }}
        CONNOTE_API_KEY: ${{ inputs.api-key || env.CONNOTE_API_KEY }}
      run: |
        flags=(--format github)
        [ -z "$SARIF_FILE" ] || flags=(--format sarif --output "$SARIF_FILE")
        [ -z "$FAIL_ON" ] || flags+=(--fail-on "$FAIL_ON")
        [ -z "$CONFIG" ] || flags+=(--config "$CONFIG")
        [ -z "$BASELINE" ] || flags+=(--baseline "$BASELINE")
        # xargs splits as a shell does, quotes included, and runs nothing.
        printf '%s\n' "$ARGS" -- "$PATHS" | xargs printf '%s\0' > "$RUNNER_TEMP/connote-arguments"
        while IFS= read -r -d '' word; do flags+=("$word"); done < "$RUNNER_TEMP/connote-arguments"
        bin="$RUNNER_TEMP/connote/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)"
        "$bin/connote" check "${flags[@]}"
