import { formatJson } from '../../core/json';
import { escapeRegExp } from '../../core/text';
import { LOCK_FILE } from '../../repository/charts/lock';
import { SETTINGS_FILE } from '../../repository/settings/settings';

/** Where Renovate looks for its configuration. */
export const RENOVATE_FILES = [
  ...['', '.github/', '.gitlab/'].flatMap((folder) => [`${folder}renovate.json`, `${folder}renovate.json5`]),
  ...['', '.json', '.json5'].map((extension) => `.renovaterc${extension}`),
];

/** Renovate goes on updating a branch that has this author's commits. */
export const BOT_EMAIL = '41898282+github-actions[bot]@users.noreply.github.com';

// Renovate runs these with RE2, so they cannot look ahead or behind.
const { raw } = String;
const QUOTE = `['"]`;
const REPOSITORY = raw`(?:oci://(?<oci>(?:[^\s/'"]+/)*[^\s/'"]+)|(?<registryUrl>https?://(?:[^\s/'"]+/)*[^\s/'"]+))`;
const NAME = raw`(?<depName>[\w.-]+)`;
const VALUE = raw`${QUOTE}(?<currentValue>[^'"$\n]+)${QUOTE}`;
const IMAGE = raw`(?<depName>[\w.-]+(?::\d+)?(?:/[\w.-]+)*)`;
const TAG = raw`:(?<currentValue>\w[\w.-]*)(?:@(?<currentDigest>sha256:[a-f0-9]{64}))?${QUOTE}`;
/** What may stand between two props: a comma, comments, and props of one line with no braces. */
const GAP = raw`,\s*(?:(?://[^\n]*|\w+(?:: [^{}\n,]+)?,)\s*)*?`;

const CHART = {
  datasourceTemplate: '{{#if oci}}docker{{else}}helm{{/if}}',
  packageNameTemplate: '{{#if oci}}{{{oci}}}/{{/if}}{{{depName}}}',
  versioningTemplate: 'helm',
};

const fileNamed = (name: string): string => `(^|/)${name.replaceAll('.', '\\.')}$`;

/** The managers for a project, whose folder is given as the start of a pattern. */
function managersFor(project: string): object[] {
  const code = [raw`^${project}.*\.[cm]?ts$`];
  return [
    {
      description: "Each cluster's charts. A new version drops the digest, which `fluxcdk lock` then adds again.",
      fileMatch: [fileNamed(LOCK_FILE)],
      matchStringsStrategy: 'recursive',
      matchStrings: [
        raw`\n  ${REPOSITORY}/${NAME}:\r?(?:\n    [^\n]*)+`,
        raw`\n    (?<depType>\S[^\n]*) \S+:\r?(?:\n      [^\n]*)+`,
        raw`version: (?<currentValue>\S+)(?:\s+(?:digest|manifest): \S+)*`,
      ],
      autoReplaceStringTemplate: 'version: {{{newValue}}}',
      ...CHART,
    },
    {
      description: 'Imported charts.',
      fileMatch: [fileNamed(SETTINGS_FILE)],
      matchStringsStrategy: 'recursive',
      matchStrings: [
        raw`helm:${REPOSITORY}/${NAME}[@:]v?\d[\w.+-]*\s*?(?:[\s'",\]}]|$)`,
        raw`[@:](?<currentValue>v?\d[\w.+-]*)[\s'",\]}]*$`,
      ],
      ...CHART,
    },
    {
      description: "A HelmApp's chart, followed by its version or range.",
      fileMatch: code,
      matchStringsStrategy: 'recursive',
      matchStrings: [
        raw`\bchart: (?:\{\s*repository: )?${QUOTE}${REPOSITORY}(?:/|/?${QUOTE},\s*name: ${QUOTE})${NAME}${QUOTE}(?:,?\s*\})?${GAP}version: ${QUOTE}[^'"\n]+${QUOTE}`,
        `${VALUE}$`,
      ],
      ...CHART,
    },
    {
      description: "Images, as image: 'name:tag'.",
      fileMatch: code,
      matchStringsStrategy: 'recursive',
      matchStrings: [raw`(?:[iI]mage|IMAGE)\w*(?::| =)\s*${QUOTE}${IMAGE}:\w[\w.@:-]*${QUOTE}`, `${TAG}$`],
      datasourceTemplate: 'docker',
    },
    {
      description: "Images in Helm values, as repository: 'name', tag: 'tag'.",
      fileMatch: code,
      matchStringsStrategy: 'recursive',
      matchStrings: [
        raw`(?:\bregistry: ${QUOTE}(?<registry>[\w.:-]+)${QUOTE}${GAP})?\b(?:repository|newName): ${QUOTE}${IMAGE}${QUOTE}${GAP}(?:tag|newTag)${TAG.replace(':', `: ${QUOTE}`).replace(/\?<\w+>/g, '?:')}`,
        `${TAG.replace(':', QUOTE)}$`,
      ],
      datasourceTemplate: 'docker',
      packageNameTemplate: '{{#if registry}}{{{registry}}}/{{/if}}{{{depName}}}',
    },
    {
      description: 'Any other version: the first text on the line below a comment that starts with renovate:.',
      fileMatch: code,
      matchStrings: [
        raw`// renovate: datasource=(?<datasource>\S+) depName=(?<depName>\S+)(?: packageName=(?<packageName>\S+))?(?: registryUrl=(?<registryUrl>\S+))?(?: versioning=(?<versioning>\S+))?\s+[^'"\n]*${VALUE}`,
      ],
      versioningTemplate:
        "{{#if versioning}}{{{versioning}}}{{else if (equals datasource 'docker')}}docker{{else if (equals datasource 'helm')}}helm{{else}}semver-coerced{{/if}}",
    },
  ];
}

/** For a project in this folder of its repository. `generated` are globs from the repository's top. */
export function renovateConfig(folder: string, generated: readonly string[]): string {
  const project = folder === '' ? '' : `${escapeRegExp(folder)}/`;
  const yaml = { fileMatch: [raw`\.ya?ml$`] };
  return formatJson({
    $schema: 'https://docs.renovatebot.com/renovate-schema.json',
    extends: ['config:recommended'],
    ignorePaths: ['**/node_modules/**', ...generated],
    gitIgnoredAuthors: [BOT_EMAIL],
    flux: yaml,
    kubernetes: yaml,
    customManagers: managersFor(project).map((manager) => ({ customType: 'regex', ...manager })),
  });
}
