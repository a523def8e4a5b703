import * as fs from 'node:fs';
import * as path from 'node:path';
import { parse } from 'shell-quote';
import { FluxcdkError } from '../../core/errors';
import { findUp } from '../../core/system/paths';

export interface AppCommand {
  readonly program: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

/** The `app` of cdk8s.yaml as programs to run one after the other. cdk8s hands it to a shell; we never use one. */
export function parseAppCommand(line: string, folder: string): AppCommand[] {
  const steps: string[][] = [[]];
  const escape = path.sep === '\\' ? '^' : '\\';
  const isPlain = !/`|\$\(/.test(line);
  for (const token of parse(line, process.env, { escape })) {
    if (typeof token === 'string') steps.at(-1)?.push(token);
    else if ('op' in token && token.op === '&&') steps.push([]);
    else if ('op' in token) throw needsShell(line);
  }
  if (!isPlain) throw needsShell(line);

  return steps.map((words) => {
    const start = words.findIndex((word) => !/^\w+=/.test(word));
    if (start < 0 || words[start] === 'cd') throw needsShell(line);
    const assignments = words.slice(0, start).map((word) => word.split(/=(.*)/s, 2) as [string, string]);
    const [program = '', ...args] = shortcut(words.slice(start), folder);
    return { program, args, env: { ...withLocalPrograms(folder), ...Object.fromEntries(assignments) } };
  });
}

function needsShell(line: string): FluxcdkError {
  return new FluxcdkError(
    `The app in cdk8s.yaml, \`${line}\`, needs a shell, and fluxcdk runs none.\n` +
      'Put it in a script of package.json, and set `app: npm run --silent <script>`.',
  );
}

/** `npx` and tsx's launcher each start a Node process of their own, which takes longer than a small app does. */
function shortcut(words: readonly string[], folder: string): readonly string[] {
  const isLocal = (name = ''): boolean =>
    /^[\w-]+$/.test(name) && findUp(folder, `node_modules/.bin/${name}`) !== undefined;
  const direct = words[0] === 'npx' && isLocal(words[1]) ? words.slice(1) : words;
  const [program, script = ''] = direct;
  const isScript = !script.startsWith('-') && fs.existsSync(path.resolve(folder, script)) && direct.length > 1;
  if (program === 'tsx' && isScript && findUp(folder, 'node_modules/tsx/package.json')) {
    return [process.execPath, '--import', 'tsx', ...direct.slice(1)];
  }
  return direct;
}

/** Puts the project's own programs on PATH, as `npm run` does. */
function withLocalPrograms(folder: string): Record<string, string> {
  const project = findUp(folder, 'node_modules/.bin');
  const key = Object.keys(process.env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  return project ? { [key]: path.join(project, 'node_modules', '.bin') + path.delimiter + process.env[key] } : {};
}
