import type { Finding } from '../core/finding';
import { listAt, stringAt } from '../core/json';
import { parsePatch } from '../core/yaml/secret-patches';
import { unreadableFile, yamlLimit } from '../core/yaml/rules';
import type { BuildInputs } from './inputs';
import { PATCH_FIELDS } from './patches';
import { buildLimit } from './problems';

/** Whether we declined to read something. Unlike with a fault of syntax, Flux may well build it. */
export function isRefusal({ rule }: Finding): boolean {
  return [yamlLimit, unreadableFile, buildLimit].some(({ id }) => id === rule);
}

/** The YAML of a build that is past a limit or not UTF-8, and must not reach kustomize. */
export function refusedYaml({ resources, configurations, settings }: BuildInputs): Finding[] {
  const inline = [...new Map(settings.map((each) => [each.file ?? each, each])).values()].flatMap(({ body, origin }) =>
    [...PATCH_FIELDS, 'generators', 'transformers', 'validators'].flatMap((field) =>
      listAt(body, field).flatMap((entry, index) => {
        const text = typeof entry === 'string' ? entry : (stringAt(entry, 'patch') ?? '');
        const refusals = parsePatch(text).findings.filter(isRefusal);
        return refusals.map((finding) => ({ ...finding, ...origin.locate([field, index]) }));
      }),
    ),
  );
  return [
    ...[...new Set(resources)].flatMap((file) => file.objects().findings),
    ...[...configurations].flatMap((file) => file.yaml().findings),
    ...inline,
  ].filter(isRefusal);
}
