import { DESTRUCTIVE_RULES } from '../changes/findings';
import type { RuleInfo } from '../../core/rule';
import * as yamlRules from '../../core/yaml/rules';
import * as commandRules from './commands';
import { admissionRules } from './admission';
import { applyKustomize, applyRules } from './apply';
import { READER_RULES } from '../../repository/problems';
import { catalogueMismatch } from './catalogue-mismatch';
import { controllerRules } from '.';
import { convergenceRules } from './convergence';
import { foreignAutomation } from './foreign-automation';
import { chartFails } from './helm/chart-fails';
import { helmValues } from './helm/helm-values';
import { unreadValue } from './helm/unread-value';
import * as misbehaviour from './misbehaviour';
import { idlePatch } from './misbehaviour/idle-patch';
import { unlistedApp } from './misbehaviour/unlisted-app';
import { productionRules } from './production';
import { validationRules } from './validation';
import * as synthRules from './synth';
import { unknownRule } from './unknown-rules';
import { staleImport } from '../../repository/import-record';
import { unusableCrd } from '../../repository/crds';

export interface RuleGroup {
  readonly title: string;
  /** The commands that report them. */
  readonly commands: readonly string[];
  readonly rules: readonly RuleInfo[];
}

/** Every id that a finding can have. */
export const RULE_GROUPS: readonly RuleGroup[] = [
  { title: 'The API server', commands: ['synth', 'validate', 'lint', 'apply'], rules: validationRules },
  { title: 'Catalogues of schemas', commands: ['validate', 'lint'], rules: [catalogueMismatch] },
  { title: "Flux's controllers", commands: ['synth', 'lint', 'apply'], rules: controllerRules },
  { title: 'Helm values', commands: ['synth', 'lint'], rules: [helmValues, unreadValue] },
  { title: 'Charts', commands: ['synth', 'lint'], rules: [chartFails] },
  { title: 'Convergence', commands: ['synth', 'lint'], rules: convergenceRules },
  { title: 'Admission', commands: ['synth', 'lint'], rules: admissionRules },
  {
    title: 'Secrets, variables and images',
    commands: ['synth', 'lint'],
    rules: [...productionRules, foreignAutomation],
  },
  {
    title: 'After convergence',
    commands: ['synth', 'lint'],
    rules: [...Object.values(misbehaviour), idlePatch, unlistedApp],
  },
  { title: 'Constructs and files', commands: ['synth'], rules: [...Object.values(synthRules), staleImport] },
  { title: 'Destructive changes', commands: ['synth', 'diff'], rules: DESTRUCTIVE_RULES },
  { title: 'Settings', commands: ['synth', 'lint'], rules: [unknownRule] },
  { title: 'Repositories', commands: ['synth', 'lint'], rules: [...READER_RULES, unusableCrd] },
  { title: 'YAML', commands: ['synth', 'validate', 'lint', 'apply', 'import'], rules: Object.values(yamlRules) },
  { title: 'Importing and adopting', commands: ['import', 'adopt'], rules: Object.values(commandRules) },
  { title: 'Applying', commands: ['apply'], rules: [...applyRules, applyKustomize] },
];

export const isFixed = (id: string): boolean =>
  RULE_GROUPS.some(({ rules }) => rules.some((rule) => rule.id === id && rule.fixed));
