import { listAt, objectAt, stringAt, type JsonValue } from '../core/json';
import { dnsSubdomain, labelValue } from '../kubernetes/builtin/names';
import { childOf, type Files } from './files';

type Captures = Readonly<Record<string, string>>;

const CAPTURE = /\{([A-Za-z_]\w*)\}/g;

function faultOf(template: string, names?: readonly string[]): string | undefined {
  if (/[{}]/.test(template.replace(CAPTURE, ''))) return `${template} has a brace that is no part of a {name}`;
  const used = [...template.matchAll(CAPTURE)].map(([, name = '']) => name);
  const odd = used.find((name, index) => (names ? !names.includes(name) : used.indexOf(name) < index));
  if (odd === undefined) return undefined;
  return names ? `${template} uses {${odd}}, which pathPattern does not capture` : `it captures {${odd}} twice`;
}

function foldersMatching(files: Files, pattern: string): [folder: string, Captures][] {
  let matches: [string, Captures][] = [['', {}]];
  for (const step of pattern.split('/')) {
    const regex = new RegExp(`^${step.replace(/[^\w{}]/g, '\\$&').replace(CAPTURE, '(?<$1>.+)')}$`, 's');
    matches = matches.flatMap(([folder, captures]) =>
      [...files.list(folder)].flatMap(([name, type]): [string, Captures][] => {
        const match = type === 'folder' && regex.exec(name);
        return match ? [[childOf(folder, name), { ...captures, ...match.groups }]] : [];
      }),
    );
  }
  return matches;
}

// The artifacts that a `pathPattern` makes of these templates, for each folder that matches; or why it makes none.
// buildArtifactRequests in https://github.com/fluxcd/source-watcher/blob/v2.2.1/internal/controller/artifactgenerator_pathpattern.go
export function expandPattern(files: Files, pattern: string, templates: readonly JsonValue[]): JsonValue[] | string {
  const broken = faultOf(pattern);
  if (broken) return broken;
  const artifacts: JsonValue[] = [];
  const folders = new Map<string, string>();
  for (const [folder, captures] of foldersMatching(files, pattern)) {
    const odd = Object.values(captures).find((value) => labelValue(value.toLowerCase()));
    if (odd !== undefined) return `it captures ${JSON.stringify(odd)} of ${folder}, which is no valid label value`;
    const fill = (text = '', change = (value: string) => value): string =>
      text.replace(CAPTURE, (_, name: string) => change(captures[name] ?? ''));

    for (const template of templates) {
      const copies = listAt(template, 'copy');
      const texts = [
        stringAt(template, 'name'),
        ...copies.flatMap((copy) => [stringAt(copy, 'from'), stringAt(copy, 'to')]),
      ];
      const fault = texts.map((text = '') => faultOf(text, Object.keys(captures))).find(Boolean);
      if (fault) return fault;
      const name = fill(stringAt(template, 'name'), (value) => value.toLowerCase());
      if (dnsSubdomain(name)) return `${folder} gives ${JSON.stringify(name)}, which is no valid name`;
      if (folders.has(name)) return `${folders.get(name)} and ${folder} both give the name ${name}`;
      folders.set(name, folder);
      const copy = copies.map((each) => ({
        ...objectAt(each),
        from: fill(stringAt(each, 'from')),
        to: fill(stringAt(each, 'to')),
      }));
      artifacts.push({ ...objectAt(template), name, copy });
    }
  }
  return artifacts;
}
