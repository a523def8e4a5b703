import { DESTRUCTIVE_RULES } from '../changes/findings';
import { applyRules } from './apply';
import { READER_RULES } from '../../repository/problems';
import { controllerRules } from './controller';
import { convergenceRules } from './convergence';
import { foreignAutomation } from './foreign-automation';
import { helmRules } from './helm';
import { productionRules } from './production';
import { validationRules } from './validation';
import * as synthRules from './synth';
import { unknownRule } from './unknown-rules';
import { unusableCrd } from '../../repository/crds';

export interface RuleEntry {
  readonly id: string;
  readonly summary: string;
  /** No setting or waiver changes it. */
  readonly fixed?: true;
}

export interface RuleGroup {
  readonly title: string;
  /** The commands that report them. */
  readonly commands: readonly string[];
  readonly rules: readonly RuleEntry[];
}

const entriesOf = (summaries: Readonly<Record<string, string>>): RuleEntry[] =>
  Object.entries(summaries).map(([id, summary]) => ({ id, summary }));

/** Every id that a finding can have. */
export const RULE_GROUPS: readonly RuleGroup[] = [
  { title: 'The API server', commands: ['synth', 'validate', 'lint', 'apply'], rules: validationRules },
  { title: "Flux's controllers", commands: ['synth', 'lint', 'apply'], rules: controllerRules },
  { title: 'Helm values', commands: ['synth'], rules: helmRules },
  { title: 'Convergence', commands: ['synth', 'lint'], rules: convergenceRules },
  {
    title: 'Secrets, variables and images',
    commands: ['synth', 'lint'],
    rules: [...productionRules, foreignAutomation],
  },
  {
    title: 'Constructs and files',
    commands: ['synth'],
    rules: Object.values(synthRules),
  },
  { title: 'Destructive changes', commands: ['synth', 'diff'], rules: DESTRUCTIVE_RULES },
  {
    title: 'Settings',
    commands: ['synth', 'lint'],
    rules: [unknownRule],
  },
  { title: 'Repositories', commands: ['lint'], rules: [...READER_RULES, unusableCrd] },
  {
    title: 'YAML',
    commands: ['validate', 'lint', 'apply', 'import'],
    rules: entriesOf({
      'yaml-syntax': 'A document is not valid YAML.',
      'yaml-limit': 'A document is too large, too deep or too full of aliases to be read.',
      'yaml-tag': 'A value starts with `!`, so its first word is dropped.',
      'duplicate-key': 'A key appears twice in a map.',
      'helm-template': 'A file is a template that has not been rendered.',
      'not-a-manifest': 'A document is not a Kubernetes object.',
      'unreadable-file': 'A file or folder cannot be opened, is too large, or is not UTF-8 text.',
    }),
  },
  {
    title: 'Importing',
    commands: ['import'],
    rules: entriesOf({
      'broken-crd': 'A CRD, or a part of its schema, cannot be used.',
      'broken-chart': "A chart's schema or templates cannot be used in full.",
      'conflicting-crds': 'Two sources define a kind differently.',
    }),
  },
  {
    title: 'Adopting',
    commands: ['adopt'],
    rules: entriesOf({
      'offered-dependency': 'A layer could wait for another, and adoption has not added that.',
      'offered-default': "Layers or releases lack one of fluxcdk's defaults, and adoption has not added it.",
    }),
  },
  {
    title: 'Applying',
    commands: ['apply'],
    rules: [
      ...applyRules,
      ...entriesOf({ 'apply-kustomize': 'A file is input for kustomize, and has to be built first.' }),
    ],
  },
];

export const isFixed = (id: string): boolean =>
  RULE_GROUPS.some(({ rules }) => rules.some((rule) => rule.id === id && rule.fixed));
