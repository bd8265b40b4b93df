name: shimdoc
description: Run the shell sessions in Markdown as tests, and check links
branding:
  icon: terminal
  color: green

inputs:
  args:
    description: Flags and paths, perhaps after `links`. Quotes group words, and nothing is expanded
    default: ""
  working-directory:
    description: Where shimdoc runs
    default: .
  version:
    description: The release to fetch. By default, that of this action
    default: ""
  sha256:
    description: The checksum that the archive must have. By default, the one that was released with it
    default: ""
  releases:
    description: The URL above `download/vVERSION/`. By default, the releases of this action's repository
    default: ""
  lift-restriction:
    description: Whether `sudo sysctl` may permit user namespaces for the step, if the settings need them
    default: "true"

runs:
  using: composite
  steps:
    - name: Install shimdoc
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install"'
      env:
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_RELEASES: ${{ inputs.releases || format('{0}/{1}/releases', github.server_url, github.action_repository) }}
    - name: Run shimdoc
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # With exec, a cancelled job's signals reach the script, which puts the restriction back.
      run: exec "$GITHUB_ACTION_PATH/packaging/action/run"
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_LIFT_RESTRICTION: ${{ inputs.lift-restriction }}
