import { BOT_EMAIL } from './renovate';
import { SET_UP, defaultsFor } from './workflow';

export const BOT_WORKFLOW_FILE = '.github/workflows/fluxcdk-renovate.yaml';

/** A workflow that adds the generated files to Renovate's pull requests, for a project in this folder. */
export function botWorkflow(folder: string): string {
  return `name: fluxcdk-renovate

on:
  pull_request:
    types: [opened, synchronize, reopened]

permissions: {}

concurrency:
  group: \${{ github.workflow }}-\${{ github.ref }}
  cancel-in-progress: true

jobs:
  # This job runs the pull request's code, new packages and charts included, so it has no secret and can write nothing.
  complete:
    if: \${{ startsWith(github.head_ref, 'renovate/') && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      changed: \${{ steps.patch.outputs.changed }}
${defaultsFor(folder)}    steps:
      - uses: actions/checkout@v5
        with:
          ref: \${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
${SET_UP}      - name: Import the new versions, lock them, and synthesize
        run: |
          npx fluxcdk import --portable
          npx fluxcdk lock
          # The imports also cover each version that the lock has now.
          npx fluxcdk import --portable
          npx fluxcdk synth --format github
      - id: patch
        run: |
          git add --all
          git diff --cached --binary > "$RUNNER_TEMP/generated.patch"
          if [ -s "$RUNNER_TEMP/generated.patch" ]; then echo changed=true >> "$GITHUB_OUTPUT"; fi
      - uses: actions/upload-artifact@v4
        if: \${{ steps.patch.outputs.changed }}
        with:
          name: fluxcdk-generated
          path: \${{ runner.temp }}/generated.patch
          retention-days: 1
          overwrite: true

  # This job runs none of that code. It only commits the patch.
  push:
    needs: complete
    if: \${{ needs.complete.outputs.changed }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          ref: \${{ github.event.pull_request.head.sha }}
          # A push with the workflow's own token starts no checks. With this secret, it does.
          token: \${{ secrets.FLUXCDK_PUSH_TOKEN || github.token }}
      - uses: actions/download-artifact@v5
        with:
          name: fluxcdk-generated
          path: \${{ runner.temp }}
      - env:
          BRANCH: \${{ github.head_ref }}
        run: |
          git apply --index "$RUNNER_TEMP/generated.patch"
          git -c user.name='github-actions[bot]' -c user.email='${BOT_EMAIL}' \\
            commit --message 'Lock, import and synthesize'
          git push origin "HEAD:refs/heads/$BRANCH"
`;
}
