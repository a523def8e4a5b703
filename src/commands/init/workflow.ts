import { FluxcdkError } from '../../core/errors';
import { emitDocument } from '../../core/yaml/emit';

const IS_PULL_REQUEST = "github.event_name == 'pull_request'";
const LOCKS = "':/*fluxcdk.lock'";

/** A step that also runs after another has failed, so that one run shows all that is wrong. */
function check(name: string, command: string, condition?: string): string {
  const conditions = ['!cancelled()', "steps.install.outcome == 'success'", condition].filter(Boolean).join(' && ');
  return `      - name: ${name}\n        if: \${{ ${conditions} }}\n        run: ${command}\n`;
}

const COMMENT_JOB = `  # This job runs none of that code, and reads the report as text. A fork's token cannot comment: see the summary.
  comment:
    needs: check
    if: \${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        continue-on-error: true
        with:
          name: fluxcdk-diff
          path: report
      - uses: actions/github-script@v8
        env:
          RESULT: \${{ needs.check.result }}
        with:
          script: |
            const fs = require('node:fs');
            const mark = '<!-- fluxcdk diff -->';
            const report = fs.existsSync('report/diff.md') ? fs.readFileSync('report/diff.md', 'utf8') : '';
            const run = [context.serverUrl, context.repo.owner, context.repo.repo, 'actions/runs', context.runId].join('/');
            const result = process.env.RESULT === 'success' ? 'passed' : '**failed**';
            const footer = \`For \${context.payload.pull_request.head.sha}, whose [checks](\${run}) \${result}.\`;
            const body = [mark, report.slice(0, 64000) || 'No diff could be made.', footer].join('\\n\\n');
            const issue = { ...context.repo, issue_number: context.issue.number };
            const comments = await github.paginate(github.rest.issues.listComments, issue);
            const own = comments.find((each) => each.user?.login === 'github-actions[bot]' && each.body.startsWith(mark));
            if (own) await github.rest.issues.updateComment({ ...context.repo, comment_id: own.id, body });
            else await github.rest.issues.createComment({ ...issue, body });
`;

/** The steps that install the tools and the project. */
export const SET_UP = `      - uses: actions/setup-node@v5
        with:
          node-version: 22
          package-manager-cache: false
      - uses: azure/setup-helm@v4
        with:
          version: v4.2.0
      - uses: fluxcd/pkg/actions/kustomize@e2cfd1a2d1815a81b3e77ef750e6528282ccccd6
        with:
          version: 5.8.1
      - uses: actions/cache@v4
        with:
          path: ~/.cache/fluxcdk
          key: fluxcdk-\${{ hashFiles('**/fluxcdk.lock') }}
          restore-keys: fluxcdk-
      - id: install
        run: npm ci
`;

/** Has a job run in this folder of the repository. */
export function defaultsFor(folder: string): string {
  if (folder.includes('${{') || /\p{Cc}/u.test(folder)) {
    throw new FluxcdkError(`A workflow cannot run in the folder ${JSON.stringify(folder)}. Choose a plainer name.`);
  }
  return folder === '' ? '' : `    defaults:\n      run:\n        ${emitDocument({ 'working-directory': folder })}`;
}

/** A GitHub Actions workflow for a project in this folder of its repository. */
export function workflow({ folder, tests }: { readonly folder: string; readonly tests: boolean }): string {
  return `name: fluxcdk

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]
  push:
    branches: [main, master]

permissions:
  contents: read

# An older run must not have the last word in the comment.
concurrency:
  group: \${{ github.workflow }}-\${{ github.head_ref && github.ref || github.sha }}
  cancel-in-progress: true

jobs:
  # This job runs the pull request's code, so it has no secret and can write nothing.
  check:
    runs-on: ubuntu-latest
${defaultsFor(folder)}    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is its base.
          # The history shows hand edits, and whether a protection has reached the cluster.
          fetch-depth: 0
          persist-credentials: false
${SET_UP}      - name: Check the lock, once there is one, and fetch its charts
        run: test -z "$(git ls-files ${LOCKS})" || { npx fluxcdk lock --check && npx fluxcdk lock; }
${[
  check('Check that the imports are up to date', 'npx fluxcdk import --check'),
  check('Check the types', 'npx tsc --noEmit'),
  tests ? check('Run the tests', 'npm test') : '',
  check('Check the app, and that the committed tree is up to date', 'npx fluxcdk synth --check --format github'),
  check('Check the repository, with what is written by hand', 'npx fluxcdk lint --format github'),
  check(
    'Fetch the charts that only the base has',
    `git diff --quiet HEAD^ -- ${LOCKS} || npx fluxcdk diff --base HEAD^ --network > /dev/null || true`,
    IS_PULL_REQUEST,
  ),
  check(
    'Show what changes in each cluster',
    'npx fluxcdk diff --base HEAD^ --format markdown | tee -a "$GITHUB_STEP_SUMMARY" > "${RUNNER_TEMP:-.}/diff.md"',
    IS_PULL_REQUEST,
  ),
].join('')}        shell: bash
      - uses: actions/upload-artifact@v4
        if: \${{ !cancelled() && ${IS_PULL_REQUEST} }}
        with:
          name: fluxcdk-diff
          path: \${{ runner.temp }}/diff.md
          retention-days: 1
          overwrite: true
${check(
  'Stop a destructive change, unless the pull request has the label "destructive"',
  'npx fluxcdk diff --base HEAD^ --fail-on destructive',
  `${IS_PULL_REQUEST} && !contains(github.event.pull_request.labels.*.name, 'destructive')`,
)}
${COMMENT_JOB}`;
}
