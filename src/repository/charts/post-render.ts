import { HELM_RELEASE } from '../../flux/kinds';
import { listAt, objectAt, stringAt, textsIn, valueAt, withValue, withoutValue } from '../../core/json';
import { isObject, jsonEquals, type FieldPath, type JsonObject } from '../../core/json';
import { isUnknown, manifestOf, type Manifest } from '../../core/manifest';
import { NO_ORIGIN } from '../../core/origin';
import { MissingToolError } from '../../core/system/run';
import { emitDocument, emitManifests } from '../../core/yaml/emit';
import { hasVariable } from '../../kubernetes/opaque';
import { kustomized, type Steps } from '../steps';
import type { ChartObject } from './output';
import { failure, skip } from './rendered';

/** Tells which object was which, whatever a patch does to its name. */
const INDEX = ['metadata', 'annotations', 'fluxcdk.dev/index'];

function withMetadata(body: JsonObject, map: string, added: JsonObject | undefined): JsonObject {
  if (!added || Object.keys(added).length === 0) return body;
  return withValue(body, ['metadata', map], { ...objectAt(body, 'metadata', map), ...added });
}

function* kustomize(
  objects: readonly ChartObject[],
  release: Manifest,
  field: FieldPath,
  isCertain: boolean,
): Steps<ChartObject[]> {
  const { patches = [], images = [] } = objectAt(release.body, ...field) ?? {};
  if (objects.length === 0 || listAt(patches).length + listAt(images).length === 0) return [...objects];
  const isKnown = !isUnknown(release, field);
  // kustomize would read a file, or a URL, for any further key.
  const only =
    (keys: readonly string[]) =>
    (item: unknown): JsonObject =>
      Object.fromEntries(Object.entries(isObject(item) ? item : {}).filter(([key]) => keys.includes(key)));
  const settings = {
    apiVersion: 'kustomize.config.k8s.io/v1beta1',
    kind: 'Kustomization',
    resources: ['helm-output.yaml'],
    patches: listAt(patches).map(only(['patch', 'target'])),
    images: listAt(images).map(only(['name', 'newName', 'newTag', 'digest'])),
  };
  const marked = objects.map(({ body }, index) => ({ body: withValue(body, INDEX, String(index)) }));
  const files = new Map([
    ['kustomization.yaml', Buffer.from(emitDocument(settings))],
    ['helm-output.yaml', Buffer.from(emitManifests(marked))],
  ]);
  const [output] = yield* kustomized([{ folder: '', files }]);
  if (output!.status === 'unavailable')
    throw skip('missing-tool', new MissingToolError('kustomize').message, 'kustomize');
  if (output!.status === 'failed') {
    const cause = output!.message.replace(/^Error: /i, '').trim();
    throw failure('post-render', `Its post-renderer fails on what the chart renders: ${cause}`, {
      field,
      isCertain: isCertain && isKnown,
    });
  }
  const indexOf = (body: JsonObject): number => {
    const noted = stringAt(body, ...INDEX);
    // A patch may replace all annotations.
    const { key } = manifestOf(body, NO_ORIGIN);
    return noted === undefined
      ? objects.findIndex((each) => manifestOf(each.body, NO_ORIGIN).key === key)
      : Number(noted);
  };
  const bodies = output!.parsed.documents.map(({ value }) => value).filter(isObject);
  return bodies
    .toSorted((a, b) => indexOf(a) - indexOf(b))
    .map((patched) => {
      const before = objects[indexOf(patched)];
      const bare = withoutValue(patched, INDEX);
      const body = jsonEquals(valueAt(bare, 'metadata', 'annotations'), {})
        ? withoutValue(bare, INDEX.slice(0, 2))
        : bare;
      const mayHide = !isKnown || before?.unknown !== undefined;
      const unknown = [
        ...(before?.unknown ?? []).filter((path) => jsonEquals(valueAt(body, ...path), valueAt(before!.body, ...path))),
        ...(mayHide ? textsIn(body, hasVariable).map((text) => text.field) : []),
      ];
      return { from: 'templates', file: before?.file ?? '', body, ...(unknown.length > 0 && { unknown }) };
    });
}

// What Flux does to a chart's templates: each post-renderer, `commonMetadata`, and labels that name the release. Hooks
// stay as they are, and `crds/` gets only those labels. `isCertain` says whether the objects are surely the real ones.
// BuildPostRenderers in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/postrender/build.go
export function* postRender(all: readonly ChartObject[], release: Manifest, isCertain: boolean): Steps<ChartObject[]> {
  const from = (part: ChartObject['from']): ChartObject[] => all.filter((object) => object.from === part);
  let objects = from('templates');
  const files = new Map<string, string>();
  for (const { body, file } of objects) {
    const { key, version } = manifestOf(body, NO_ORIGIN);
    const other = files.get(`${key} ${version}`);
    if (other !== undefined && !hasVariable(key)) {
      const places = other === file ? file : `${other} and ${file}`;
      throw failure('post-render', `The chart renders ${key} twice, in ${places}, which Flux refuses.`, { isCertain });
    }
    files.set(`${key} ${version}`, file);
  }
  for (const index of listAt(release.body, 'spec', 'postRenderers').keys()) {
    objects = yield* kustomize(objects, release, ['spec', 'postRenderers', index, 'kustomize'], isCertain);
  }

  const { name, namespace = '' } = release.id;
  const origin = { [`${HELM_RELEASE.group}/name`]: name, [`${HELM_RELEASE.group}/namespace`]: namespace };
  const common = objectAt(release.body, 'spec', 'commonMetadata');
  const hidden = (release.unknown ?? []).flatMap(([, key, ...rest]) =>
    key === 'commonMetadata' ? [['metadata', ...rest]] : [],
  );
  const labelled = objects.map(({ body, unknown = [], ...rest }): ChartObject => {
    const annotated = withMetadata(body, 'annotations', objectAt(common, 'annotations'));
    const fields = [...unknown, ...hidden];
    return {
      ...rest,
      body: withMetadata(annotated, 'labels', { ...objectAt(common, 'labels'), ...origin }),
      ...(fields.length > 0 && { unknown: fields }),
    };
  });
  const hooks =
    valueAt(release.body, 'spec', 'install', 'disableHooks') === true &&
    valueAt(release.body, 'spec', 'upgrade', 'disableHooks') === true
      ? []
      : from('hook');
  return [
    ...from('crds').map((crd) => ({ ...crd, body: withMetadata(crd.body, 'labels', origin) })),
    ...labelled,
    ...hooks,
  ];
}
