import { RULE_GROUPS } from '../../src/analysis/rules/registry';
import { GENERATED, prose, table } from './markdown';

const INTRODUCTION = `# Rules

Each finding names its rule. An error is certain to fail, or to lose or expose data; a doubt is a warning. Many rules
give either, by how much the manifests show.

| To | Write |
| --- | --- |
| Change a rule's level for the project | \`<rule>: off\`, \`warning\` or \`error\` under \`fluxcdk.rules\` in [cdk8s.yaml](settings.md) |
| Waive it for a construct | \`waive(construct, '<rule>', 'the reason')\` |
| Waive it for an object in YAML | The annotation \`waive.fluxcdk/<rule>: the reason\` |
| Add your own | See [testing](testing.md#your-own-rules) |

No level or waiver changes a rule that is marked as fixed.`;

export function rulesPage(): string {
  const sections = RULE_GROUPS.flatMap(({ title, commands, rules }) => [
    `## ${title}`,
    `Reported by ${commands.map((name) => `\`${name}\``).join(', ')}.`,
    table(
      ['Rule', 'Finds'],
      rules.map(({ id, summary, fixed }) => [`\`${id}\`${fixed ? ' (fixed)' : ''}`, prose(summary)]),
    ),
  ]);
  return `${[GENERATED, INTRODUCTION, ...sections].join('\n\n')}\n`;
}
