import { isObject, listAt, stringAt } from '../core/json';
import type { Origin } from '../core/origin';
import { emitDocument } from '../core/yaml/emit';
import { parseYaml } from '../core/yaml/read';
import { addPatch, documentsOf, mapList, withFiles, type Settings } from './build-settings';
import { typeOf } from './files';
import * as kustomization from './kustomization-file';
import { isRemote } from './paths';
import type { YamlDocument } from './source-file';
import type { Staging } from './staging';

interface Walk extends Staging {
  within(folder: string, at: Origin, visit: (settings: Settings) => void): void;
}

/** Gathers configurations of transformers or generators, which name files too, into one staged file. */
export function addPlugins(inputs: Walk, folder: string, entry: string, at: Origin): string | undefined {
  if (isRemote(entry)) return inputs.addFile(folder, entry, at);
  const texts = pluginsAt(inputs, folder, entry, at).map(({ value, origin }) => {
    const body = kustomization.decode(value, kustomization.PLUGIN_SHAPE);
    if (!isObject(body)) return emitDocument(body);
    const settings = { folder, body, origin };
    const result = withFiles(inputs, settings, kustomization.PLUGIN_FILE_FIELDS);
    if (Array.isArray(body.paths))
      result.paths = mapList(settings, 'paths', (...patch) => addPatch(inputs, folder, ...patch));
    return emitDocument(result);
  });
  return inputs.stageText(folder, texts.join('---\n'));
}

function pluginsAt(inputs: Walk, folder: string, entry: string, at: Origin): YamlDocument[] {
  const unpack = ({ value, origin }: YamlDocument): YamlDocument[] =>
    stringAt(value, 'kind')?.endsWith('List')
      ? listAt(value, 'items').flatMap((item) => unpack({ value: item, origin }))
      : [{ value, origin }];
  if (kustomization.isInline(entry))
    return parseYaml(entry, '').documents.flatMap(({ value }) => unpack({ value, origin: at }));
  const target = inputs.resolve(folder, entry, at);
  if (target === undefined) return [];
  if (typeOf(inputs.artifact, target) === 'file')
    return (documentsOf(inputs, inputs.open(target)) ?? []).flatMap(unpack);
  const found: YamlDocument[] = [];
  inputs.within(target, at, ({ body }) => {
    const entries = listAt(body, 'resources').filter((item) => typeof item === 'string');
    if (kustomization.isPlainList(body) && !entries.some(isRemote)) {
      found.push(...entries.flatMap((item) => pluginsAt(inputs, target, item, at)));
    } else {
      inputs.isUnbuildable = true;
      const description = `It takes transformers from ${target}, which is an overlay itself.`;
      inputs.blanks.push({ cause: 'overlay', description, subject: target, origin: at });
    }
  });
  return found;
}
