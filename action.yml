name: Connote
description: Checks image descriptions for words that signal a gender, or measures and compares a describing model's runs.
branding:
  icon: eye
  color: purple

inputs:
  command:
    description: check annotates files. report and compare write to the job summary.
    default: check
  paths:
    description: >-
      For check, the files and folders; for report, the run; for compare, the old run and then the new.
      Separate them with spaces or lines, and quote a name that has a space.
    default: .
  fail-on:
    description: For check, the least severity that fails the step (warning, error or never). By default, as in connote.toml.
    default: ""
  config:
    description: A settings file to use in place of the nearest connote.toml.
    default: ""
  baseline:
    description: For check, a file of accepted findings, from --write-baseline.
    default: ""
  sarif-file:
    description: For check, write all findings to this file for code scanning, in place of annotations.
    default: ""
  url:
    description: A Connote gateway that should do the work. By default, the embedded model does.
    default: ""
  api-key:
    description: The key for that gateway.
    default: ""
  args:
    description: More arguments for the command, such as --max avoidable=5%.
    default: ""
  python-version:
    description: The Python to install Connote with. The job's own Python is left as it is.
    default: "3.12"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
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
    - name: Run Connote
      shell: bash
      # Inputs arrive as variables, so that no input can become a command.
      env:
        COMMAND: ${{ inputs.command }}
        PATHS: ${{ inputs.paths }}
        FAIL_ON: ${{ inputs.fail-on }}
        CONFIG: ${{ inputs.config }}
        BASELINE: ${{ inputs.baseline }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        ARGS: ${{ inputs.args }}
        CONNOTE_URL: ${{ inputs.url || env.CONNOTE_URL }}
        CONNOTE_API_KEY: ${{ inputs.api-key || env.CONNOTE_API_KEY }}
      run: |
        case "${COMMAND:=check}" in
          check) flags=(--format github) ;;
          report | compare) flags=(--format markdown) ;;
          *) echo "::error::command must be check, report or compare"; exit 2 ;;
        esac
        [ -z "$SARIF_FILE" ] || flags=(--format sarif --output "$SARIF_FILE")
        [ -z "$FAIL_ON" ] || flags+=(--fail-on "$FAIL_ON")
        [ -z "$CONFIG" ] || flags+=(--config "$CONFIG")
        [ -z "$BASELINE" ] || flags+=(--baseline "$BASELINE")
        # xargs splits as a shell does, quotes included, and runs nothing.
        printf '%s\n' "$ARGS" -- "$PATHS" | xargs printf '%s\0' > "$RUNNER_TEMP/connote-arguments"
        while IFS= read -r -d '' word; do flags+=("$word"); done < "$RUNNER_TEMP/connote-arguments"
        bin="$RUNNER_TEMP/connote/$([ "$RUNNER_OS" = Windows ] && echo Scripts || echo bin)"
        if [ "$COMMAND" = check ]; then
          "$bin/connote" check "${flags[@]}"
        else
          "$bin/connote" "$COMMAND" "${flags[@]}" | tee -a "$GITHUB_STEP_SUMMARY"
        fi
