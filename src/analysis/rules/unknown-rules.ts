import type { Settings } from '../../repository/settings/settings';
import type { Finding } from '../../core/finding';
import type { Manifest } from '../../core/manifest';
import { defineRule, fileFinding, findingOf, warning, type RuleInfo } from '../../core/rule';
import { waiversOf } from '../../core/waivers';
import { didYouMean } from '../../kubernetes/suggest';
import { displayPath } from '../../core/system/paths';

export const unknownRule = defineRule({
  id: 'unknown-rule',
  summary: 'A waiver, or a level in cdk8s.yaml, names a rule that does not exist.',
});

/**
 * Warns once of each id in the settings or in a waiver that no rule has. Where an app's `own` rules are not known,
 * an id may be one of them, so only a likely misspelling counts.
 */
export function unknownRules(
  { rules, file }: Pick<Settings, 'rules' | 'file'>,
  objects: readonly (readonly Manifest[])[],
  own?: readonly RuleInfo[],
): Finding[] {
  const levels = Object.keys(rules).map((id) => [id, undefined] as const);
  const waived = new Map<string, Manifest>();
  for (const object of objects.flat()) {
    for (const { rule } of waiversOf(object)) {
      if (!waived.has(rule)) waived.set(rule, object);
    }
  }
  if (levels.length + waived.size === 0) return [];

  const { RULE_GROUPS } = require('./registry') as typeof import('./registry');
  const known = new Set([...RULE_GROUPS.flatMap((group) => group.rules), ...(own ?? [])].map(({ id }) => id));
  return [...levels, ...waived].flatMap(([id, object]): Finding | [] => {
    if (known.has(id)) return [];
    const hint = didYouMean(String(id), known);
    if (!hint && !own) return [];
    const message = `There is no rule ${JSON.stringify(id)}, so ${object ? 'waiving it' : 'its level'} has no effect.`;
    if (object) return findingOf(warning(object, message, { hint }), unknownRule);
    const place = file && { file: displayPath(file), field: `fluxcdk.rules.${id}` };
    return fileFinding(unknownRule, message, { severity: 'warning', hint, ...place });
  });
}
