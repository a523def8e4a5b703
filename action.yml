name: fluxcdk
description: Check that a Flux repository converges, and show what a pull request changes and deletes in each cluster.

inputs:
  entries:
    description: The folder that Flux syncs for each cluster, one on a line. They are found if you name none.
    default: ''
  root:
    description: The root of Flux's source, if that is not the top of the repository.
    default: ''
  base:
    description: The commit to compare with. For a pull request or a merge queue it is the commit that they build on.
    default: ''
  findings:
    description: '`new` reports only what the change adds to the base, and `all` every finding.'
    default: new
  schemas:
    description: Catalogues of JSON schemas, one on a line. A URL needs `network`.
    default: ''
  network:
    description: '`true` fetches the charts, sources and catalogues that the repository names.'
    default: 'false'
  allow-destructive:
    description: '`true` passes a change that deletes or recreates something.'
    default: 'false'

runs:
  using: composite
  steps:
    - name: Install fluxcdk
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund

    # Inputs reach the script as variables, so the shell never reads them as code.
    - name: Lint and diff
      shell: bash
      env:
        ENTRIES: ${{ inputs.entries }}
        ROOT: ${{ inputs.root }}
        BASE: ${{ inputs.base || github.event.merge_group.base_sha }}
        FINDINGS: ${{ inputs.findings }}
        SCHEMAS: ${{ inputs.schemas }}
        NETWORK: ${{ inputs.network }}
        ALLOW_DESTRUCTIVE: ${{ inputs.allow-destructive }}
      run: |
        stop() { echo "::error title=fluxcdk::$1"; exit 2; }
        # By itself tsx would take the checked repository's tsconfig.json, which can redirect imports.
        fluxcdk() {
          node "$GITHUB_ACTION_PATH/node_modules/tsx/dist/cli.mjs" --tsconfig "$GITHUB_ACTION_PATH/tsconfig.json" \
            "$GITHUB_ACTION_PATH/src/cli/main.ts" "$@"
        }

        [[ $FINDINGS =~ ^(new|all)$ ]] || stop 'findings must be new or all.'
        [[ $NETWORK,$ALLOW_DESTRUCTIVE =~ ^(true|false),(true|false)$ ]] ||
          stop 'network and allow-destructive must be true or false.'
        if [[ -z $BASE && -n $GITHUB_BASE_REF ]]; then
          BASE=$(git merge-base HEAD "refs/remotes/origin/$GITHUB_BASE_REF") ||
            stop 'The base of the pull request is not in the clone. Give actions/checkout fetch-depth: 0.'
        fi

        lint=(lint --format=github) diff=(diff --format=markdown "--base=$BASE") both=()
        [[ -z $BASE || $FINDINGS == all ]] || lint+=("--base=$BASE")
        [[ $ALLOW_DESTRUCTIVE == true ]] || diff+=(--fail-on=destructive)
        [[ -z $ROOT ]] || both+=("--root=$ROOT")
        [[ $NETWORK == false ]] || both+=(--network)
        both+=(--)
        while read -r line; do [[ -z $line ]] || lint+=("--schemas=$line"); done <<<"$SCHEMAS"
        while read -r line; do [[ -z $line ]] || both+=("$line"); done <<<"$ENTRIES"

        status=0
        fluxcdk "${lint[@]}" "${both[@]}" || status=$?
        [[ -z $BASE ]] || fluxcdk "${diff[@]}" "${both[@]}" >>"$GITHUB_STEP_SUMMARY" || status=$?
        exit "$status"
