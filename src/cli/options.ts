import { Option } from 'commander';
import { FINDING_FORMATS } from '../core/report/findings';

/** `--format`, whose default is the first choice. */
export function formatOption(choices: readonly string[] = FINDING_FORMATS): Option {
  return new Option('--format <format>', 'how to print the result').choices(choices).default(choices[0]);
}

/** `--crds`, which may be repeated. Its value is always a list. */
export function crdsOption(): Option {
  return new Option('--crds <path>', 'a file or folder of CRDs to take schemas from; may be repeated')
    .argParser((path: string, paths: readonly string[]) => [...paths, path])
    .default([], 'none');
}

export function rootOption(): Option {
  return new Option('--root <dir>', "the root of the repository, against which each Kustomization's path resolves");
}
