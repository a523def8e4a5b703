import { SECRET, isKind } from '../core/identity';
import { listAt, stringAt, type JsonObject, type JsonValue } from '../core/json';
import { secretsInPatch } from '../core/yaml/secret-patches';
import type { BuildInputs } from './inputs';
import { patchesOf } from './patches';
import { resolveEntry } from './paths';

/** What a build puts into Secrets, from its objects, its patches and its generators. */
export function secretsOf(inputs: BuildInputs): JsonObject[] {
  const objects = [...new Set(inputs.resources)].flatMap((file) => file.objects().manifests);
  const generated = inputs.settings.flatMap(({ folder, body }) =>
    listAt(body, 'secretGenerator').map((generator) => generatedBy(generator, folder, inputs)),
  );
  return [
    ...objects.filter(({ id }) => isKind(id, SECRET)).map(({ body }) => body),
    ...patchesOf(inputs).flatMap(({ value, target }) => secretsInPatch(value, target, () => true)),
    ...generated,
  ];
}

function generatedBy(generator: JsonValue, folder: string, { opened }: BuildInputs): JsonObject {
  const texts = (field: string): string[] => listAt(generator, field).filter((item) => typeof item === 'string');
  const afterKey = (pair: string): string => pair.slice(pair.indexOf('=') + 1);
  const read = (name: string): string => opened.get(resolveEntry(folder, name) ?? '')?.text() ?? '';
  const lines = [...texts('envs'), stringAt(generator, 'env') ?? ''].flatMap((name) => read(name).split(/\r?\n/));
  const values = [...texts('literals'), ...lines].map(afterKey);
  const unquoted = values.map((value) => value.replace(/^(["'])(.*)\1$/s, '$2'));
  return { stringData: [...values, ...unquoted, ...texts('files').map(afterKey).map(read)] };
}
