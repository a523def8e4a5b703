import { FluxcdkError } from '../../core/errors';
import { emitDocument } from '../../core/yaml/emit';

/** A GitHub Actions workflow for a project in this folder of its repository. */
export function workflow({ folder, tests }: { readonly folder: string; readonly tests: boolean }): string {
  if (folder.includes('${{') || /\p{Cc}/u.test(folder)) {
    throw new FluxcdkError(`A workflow cannot run in the folder ${JSON.stringify(folder)}. Choose a plainer name.`);
  }
  const defaults =
    folder === '' ? '' : `    defaults:\n      run:\n        ${emitDocument({ 'working-directory': folder })}`;
  return `name: fluxcdk

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main, master]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
${defaults}    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is its base.
          # The history shows hand edits, and whether a protection has reached the cluster.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - run: npm ci
      - run: npx tsc --noEmit
${tests ? '      - run: npm test\n' : ''}      - name: Check the app, and that the committed tree is up to date
        run: npx fluxcdk synth --check --format github
      - name: Show what changes in each cluster
        if: \${{ !cancelled() && github.event_name == 'pull_request' }}
        run: npx fluxcdk diff --base HEAD^ --format markdown >> "$GITHUB_STEP_SUMMARY"
      - name: Stop a destructive change, unless the pull request has the label "destructive"
        if: \${{ github.event_name == 'pull_request' && !contains(github.event.pull_request.labels.*.name, 'destructive') }}
        run: npx fluxcdk diff --base HEAD^ --fail-on destructive
`;
}
