import { Option } from 'commander';
import { UsageError } from '../core/errors';
import { FINDING_FORMATS } from '../core/report/findings';

/** `--format`, whose default is the first choice. */
export function formatOption(choices: readonly string[] = FINDING_FORMATS): Option {
  return new Option('--format <format>', 'how to print the result').choices(choices).default(choices[0]);
}

/** An option that may be repeated. Its value is always a list. */
function listOption(flags: string, description: string): Option {
  return new Option(flags, `${description}; may be repeated`)
    .argParser((value: string, values: readonly string[]) => [...values, value])
    .default([], 'none');
}

export function crdsOption(): Option {
  return listOption('--crds <path>', 'a file or folder of CRDs to take schemas from');
}

export function schemasOption(): Option {
  return listOption(
    '--schemas <dir|url>',
    'a catalogue of JSON schemas, as kubeconform reads it, for kinds with no CRD',
  );
}

export function rootOption(): Option {
  return new Option('--root <dir>', "the root of the repository, against which each Kustomization's path resolves");
}

/** `--source`, which may be repeated. Its value is `sources`, as the commands take it. */
export function sourceOption(): Option {
  const option = new Option(
    '--source <source=dir>',
    'a folder that stands for another source, named by its URL or as Kind/namespace/name; may be repeated',
  ).argParser((text: string, sources?: Readonly<Record<string, string>>) => {
    // A password in the URL may hold an equals sign.
    const [, source, folder] = /^((?:\w+:\/\/[^/]*@)?[^=]+)=(.+)$/s.exec(text) ?? [];
    // Commander's own error would repeat the argument, with any such password.
    if (!source || !folder) throw new UsageError('--source takes URL=DIR or Kind/namespace/name=DIR.');
    return { ...sources, [source]: folder };
  });
  return Object.assign(option, { attributeName: () => 'sources' });
}
