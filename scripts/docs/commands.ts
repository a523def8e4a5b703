import type { Argument, Command, Option } from 'commander';
import { createProgram } from '../../src/cli/program';
import { groupBy } from '../../src/core/object-set';
import { GENERATED, prose } from './markdown';

const CONVENTIONS = `The exit status is 0 if all is well but for warnings, 1 for errors or a failed job, and 2 for wrong usage. Results go to
stdout and progress to stderr. Colour and spinners appear only on a terminal; \`NO_COLOR\` turns both off, and
\`FORCE_COLOR\` turns colour on. Each command has examples in its \`--help\`, and is also [a function](api.md#commands).`;

function itemOf(term: string, { description, defaultValue, defaultValueDescription }: Argument | Option): string {
  const fallback = defaultValueDescription ?? (typeof defaultValue === 'string' ? `\`${defaultValue}\`` : undefined);
  return `- \`${term}\`: ${prose(description)}${fallback && fallback !== 'none' ? ` (default: ${fallback})` : ''}`;
}

/** An option's choices are spelt out, the default first. */
function usageOf({ flags, long, argChoices, defaultValue }: Option): string {
  const choices = argChoices?.toSorted((a, b) => Number(b === defaultValue) - Number(a === defaultValue));
  return choices ? `${long} ${choices.join('|')}` : flags;
}

function itemsOf({ registeredArguments, options }: Command): { usage: string; item: string }[] {
  return [
    ...registeredArguments.map((argument) => {
      const name = `${argument.name()}${argument.variadic ? '...' : ''}`;
      const usage = argument.required ? `<${name}>` : `[${name}]`;
      return { usage, item: itemOf(usage, argument) };
    }),
    ...options.map((option) => ({
      usage: usageOf(option),
      item: option.long === '--format' ? FORMAT : itemOf(usageOf(option), option),
    })),
  ];
}

const FORMAT = '- `--format`: how to print the result (default: the first choice)';

export function commandsPage(): string {
  const { commands } = createProgram();
  const uses = groupBy(commands.flatMap(itemsOf), ({ item }) => item);
  const shared = [...uses].flatMap(([item, same]) => (same.length > 1 ? item : []));
  const sections = commands.flatMap((command) => {
    const items = itemsOf(command);
    const own = items.filter(({ item }) => !shared.includes(item)).map(({ item }) => item);
    const others = items
      .filter(({ item }) => shared.includes(item))
      .map(({ usage }) => `\`${usage.replace(/ <.*/, '')}\``);
    const list = [
      ...own,
      ...(others.length > 0 ? [`- ${own.length > 0 ? 'Also' : 'Takes'} ${others.join(', ')}`] : []),
    ];
    return [`## ${command.name()}`, prose(command.description()), list.join('\n')];
  });
  return `${[GENERATED, '# Commands', CONVENTIONS, 'Several commands take these:', shared.join('\n'), ...sections].join('\n\n')}\n`;
}
