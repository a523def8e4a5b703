import { RULE_GROUPS } from '../../src/analysis/rules/registry';
import { compareText } from '../../src/core/identity';
import { GENERATED, prose } from './markdown';

const INTRODUCTION = `# Rules

An error is certain to fail, or to lose or expose data; a doubt is a warning. Many rules give either.

Set a rule to \`off\`, \`warning\` or \`error\` under \`fluxcdk.rules\` in [cdk8s.yaml](settings.md). Waive it with
\`waive(construct, '<rule>', 'the reason')\`, or in YAML with the annotation \`waive.fluxcdk/<rule>: the reason\`. Neither
changes a fixed rule. You can [add your own](testing.md#your-own-rules).`;

export function rulesPage(): string {
  const sections = RULE_GROUPS.flatMap(({ title, commands, rules }) => [
    `## ${title}`,
    `In ${commands.join(', ')}.`,
    rules
      .filter((rule) => RULE_GROUPS.find((group) => group.rules.includes(rule))?.title === title)
      .toSorted((a, b) => compareText(a.id, b.id))
      .map(({ id, summary, fixed }) => `- \`${id}\`${fixed ? ' (fixed)' : ''}: ${prose(summary)}`)
      .join('\n'),
  ]);
  return `${[GENERATED, INTRODUCTION, ...sections].join('\n\n')}\n`;
}
