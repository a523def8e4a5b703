import type { ReleaseModel } from '../../core/fleet';
import { API_SERVICE, CRD, isKind, type GroupKind } from '../../core/identity';
import { listAt, stringAt, valueAt } from '../../core/json';
import { definedKind, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { fluxOf } from '../../flux/releases';
import { DEFAULT_COMPONENTS, controllerOf } from '../../flux/installation';
import type { Timeline } from '../convergence/timeline';
import { isBuiltIn, isFluxKind } from '../facts/kinds';
import type { Need } from '../facts/needs';
import { LOCAL_CLUSTER } from '../facts/provider-index';

/** One version of a kind, or with the kind `*` of a group. */
export interface Api extends GroupKind {
  readonly version: string;
}

/** What a release's templates can learn from `.Capabilities` on a fresh cluster. */
export interface Capabilities {
  /** The APIs that are sure to be served when it is installed. */
  readonly early: readonly Api[];
  /** Those that the cluster gets, but not surely before it. */
  readonly late: readonly Api[];
  /** The versions in which the cluster seems to serve a kind that nothing in view installs. */
  readonly versionsOf?: (kind: GroupKind) => readonly string[];
}

/** As Helm takes them in `--api-versions`. */
export function namesOf(apis: readonly Api[]): string[] {
  const names = apis.flatMap(({ group, version, kind }) => [
    `${group}/${version}`,
    ...(kind === '*' ? [] : [`${group}/${version}/${kind}`]),
  ]);
  return [...new Set(names)].sort();
}

/** The files of a chart that hold a word. */
export function textsWith(chart: ReleaseModel['chart'], word: string): string[] {
  return [...chart.files()].flatMap(([file, { buffer, byteOffset, byteLength }]) => {
    const bytes = Buffer.from(buffer, byteOffset, byteLength);
    return !file.endsWith('.md') && bytes.includes(word) ? bytes.toString() : [];
  });
}

/** The APIs that a chart asks for in so many words, itself or through a helper. */
export function apisNamedBy(chart: ReleaseModel['chart']): Api[] {
  const lines = textsWith(chart, 'Versions').flatMap((text) => text.match(/apiVersions.*/gi) ?? []);
  const quoted = lines.flatMap((line) => [...line.matchAll(/["`]([a-z0-9.-]+)\/(v\d\w*)(?:\/(\w+))?["`]/g)]);
  return quoted.map(([, group = '', version = '', kind = '*']) => ({ group, version, kind }));
}

function apisOf(object: Manifest): Api[] {
  const spec = valueAt(object.body, 'spec');
  if (isKind(object.id, API_SERVICE))
    return [{ group: stringAt(spec, 'group') ?? '', version: stringAt(spec, 'version') ?? '', kind: '*' }];
  return (isKind(object.id, CRD) ? listAt(spec, 'versions') : [])
    .filter((version) => valueAt(version, 'served') === true)
    .map((version) => ({ ...definedKind(object), version: stringAt(version, 'name') ?? '' }));
}

/** Works out each release's capabilities, among the APIs that it `asksFor` or has `named`. */
export function capabilitiesIn(timeline: Timeline) {
  const { index } = timeline;
  const { components = DEFAULT_COMPONENTS } = fluxOf(index.cluster);
  const ofFlux = index.catalog
    .all()
    .filter((kind) => isFluxKind(kind) && components.some((name) => name === controllerOf(kind)))
    .flatMap(({ group, kind, versions }) => versions.map(({ name: version }) => ({ group, kind, version })));
  const shown = [...index.everything().flatMap(({ object }) => apisOf(object)), ...ofFlux];
  const byGroup = groupBy(shown, ({ group }) => group);
  const places = new Map(
    index.layers.flatMap((layer) => layer.objects.map((object) => [object.key, { object, layer }])),
  );

  const written = groupBy(
    index.layers.flatMap((layer) => layer.objects),
    ({ id }) => id.group,
  );
  const versionsOf = (kind: GroupKind): string[] =>
    index.catalog.get(kind)?.versions.map(({ name }) => name) ?? [
      ...new Set(written.get(kind.group)?.map(({ version }) => version)),
    ];

  return (key: string, asksFor: (api: string) => boolean, named: readonly Api[]): Capabilities => {
    const [early, late]: [Api[], Api[]] = [[], []];
    const place = places.get(key);
    if (!place) return { early, late };
    const { object: release } = place;
    // `provides` and `existing` name no versions, so there the chart is taken to ask for one that is served.
    const apis = [
      ...shown.filter((api) => namesOf([api]).some(asksFor)),
      ...named.filter((api) => !byGroup.has(api.group)),
    ];
    for (const api of apis.filter((each) => !isBuiltIn(each))) {
      const need: Need = { object: release, purpose: 'crd', target: { ...api, name: '' }, blocksApply: true };
      const providers = index
        .providersOf(need, LOCAL_CLUSTER, index.keyOfNeed(need))
        .filter(({ object }) => object !== release);
      const comesFirst = providers.some((each) =>
        timeline.follows(timeline.started(place), timeline.mustPrecede(need, each)),
      );
      if (comesFirst || ofFlux.includes(api) || index.preexists(need)) early.push(api);
      else if (providers.length > 0) late.push(api);
    }
    return { early, late, versionsOf };
  };
}
