import { HELM_RELEASE } from '../../flux/kinds';
import { releaseOf } from '../../flux/release';
import { listAt, objectAt, stringAt, textsIn, valueAt, withValue, withoutValue } from '../../core/json';
import { isObject, jsonEquals, type FieldPath, type JsonObject } from '../../core/json';
import { isUnknown, manifestOf, type Manifest } from '../../core/manifest';
import { NO_ORIGIN } from '../../core/origin';
import { SECRET } from '../../core/identity';
import { hideValues, secretValues } from '../../core/secret-values';
import { secretsInPatch } from '../../core/yaml/secret-patches';
import { MissingToolError } from '../../core/system/run';
import { emitDocument, emitManifests } from '../../core/yaml/emit';
import { withCommonMetadata } from '../../flux/transform';
import { hasVariable } from '../../kubernetes/opaque';
import { kustomized, together, type Steps } from '../steps';
import { partOf, type ChartObject } from './output';
import { failure, skip } from './rendered';

/** Tells which object was which, whatever a patch does to its name. */
const INDEX = ['metadata', 'annotations', 'fluxcdk.dev/index'];

const withMetadata = (object: ChartObject, maps: JsonObject): ChartObject => ({
  ...object,
  body: withCommonMetadata(object.body, maps),
});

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
  const [output] = yield* kustomized([{ folder: '', files, mayKeep: () => true }]);
  if (output!.status === 'unavailable')
    throw skip('missing-tool', new MissingToolError('kustomize').message, 'kustomize');
  if (output!.status === 'failed') {
    // kustomize quotes a patch that it cannot read, and that may be a Secret's.
    const unquoted = output!.message.replace(/^Error: |trouble configuring [^]*\n`: | from \[patch: [^]*/gi, '').trim();
    const secrets = [
      ...objects.map(({ body }) => body).filter(({ kind }) => kind === SECRET.kind),
      ...settings.patches.flatMap(({ patch = '', target }) => secretsInPatch(patch, target, () => true)),
    ];
    const cause = hideValues(unquoted, secrets.flatMap(secretValues));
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
  return output!.bodies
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
      return { from: partOf(body) ?? 'hook', file: before?.file ?? '', body, ...(unknown.length > 0 && { unknown }) };
    });
}

function* processed(given: readonly ChartObject[], release: Manifest, isCertain: boolean): Steps<ChartObject[]> {
  const files = new Map<string, string>();
  for (const { body, file } of given.filter(({ from }) => from === 'templates')) {
    const { key, version } = manifestOf(body, NO_ORIGIN);
    const other = files.get(`${key} ${version}`);
    if (other !== undefined && !hasVariable(key)) {
      const places = other === file ? file : `${other} and ${file}`;
      throw failure('post-render', `The chart renders ${key} twice, in ${places}, which Flux refuses.`, { isCertain });
    }
    files.set(`${key} ${version}`, file);
  }
  let objects = given;
  for (const index of listAt(release.body, 'spec', 'postRenderers').keys()) {
    objects = yield* kustomize(objects, release, ['spec', 'postRenderers', index, 'kustomize'], isCertain);
  }
  const common = objectAt(release.body, 'spec', 'commonMetadata');
  const hidden = (release.unknown ?? []).flatMap(([, key, ...rest]) =>
    key === 'commonMetadata' ? [['metadata', ...rest]] : [],
  );
  return objects.map((object) => {
    const unknown = [...(object.unknown ?? []), ...hidden];
    const labels = { ...objectAt(common, 'labels'), ...originLabels(release) };
    return {
      ...withMetadata(object, { ...common, labels }),
      ...(unknown.length > 0 && { unknown }),
    };
  });
}

function originLabels({ id: { name, namespace = '' } }: Manifest): JsonObject {
  return { [`${HELM_RELEASE.group}/name`]: name, [`${HELM_RELEASE.group}/namespace`]: namespace };
}

// setMetadataVisitor in https://github.com/helm/helm/blob/v4.2.0/pkg/action/validate.go
function owned(object: ChartObject, release: Manifest): ChartObject {
  const { name, targetNamespace } = releaseOf(release);
  const annotations = { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': targetNamespace };
  return withMetadata(object, { labels: { 'app.kubernetes.io/managed-by': 'Helm' }, annotations });
}

// What Flux does to a chart's templates: each post-renderer, `commonMetadata`, and labels that name the release. `crds/`
// gets only those labels. `isCertain` says whether the objects are surely the real ones.
// BuildPostRenderers in https://github.com/fluxcd/helm-controller/blob/v1.5.5/internal/postrender/build.go
export function* postRender(
  all: readonly ChartObject[],
  release: Manifest,
  { isCertain, withHooks }: { readonly isCertain: boolean; readonly withHooks: boolean },
): Steps<ChartObject[]> {
  const of = (part: ChartObject['from'], objects = all): ChartObject[] => objects.filter(({ from }) => from === part);
  const isApart = stringAt(release.body, 'spec', 'postRenderStrategy') === 'separate';
  const streams = !withHooks
    ? [of('templates')]
    : isApart
      ? [of('templates'), of('hook')]
      : [[...of('templates'), ...of('hook')]];
  const objects = (yield* together(streams.map((stream) => processed(stream, release, isCertain)))).flat();
  const runsHooks = ['install', 'upgrade'].some(
    (action) => valueAt(release.body, 'spec', action, 'disableHooks') !== true,
  );
  return [
    ...of('crds').map((crd) => withMetadata(crd, { labels: originLabels(release) })),
    ...of('templates', objects).map((object) => owned(object, release)),
    ...(runsHooks ? [...of('hook', objects), ...(withHooks ? [] : of('hook'))] : []),
  ];
}
