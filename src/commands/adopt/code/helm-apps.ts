import { posix } from 'node:path';
import { CHART_LAYER, ociRef } from '../../../cdk/constructs/helm-source';
import { isKind } from '../../../core/identity';
import { jsonEquals, objectAt, stringAt, valueAt, type JsonObject } from '../../../core/json';
import { KUSTOMIZATION } from '../../../flux/kinds';
import { sourceIdOf } from '../../../repository/sources';
import type { LayerPlan } from '../plan/model';
import { at, entriesOf, fingerprint, mapOf, named, omit, own, remarksIn, type Entry } from './expression';
import { holdsFor, isPlain, waiversOf, type Line, type Routine } from './module';
import type { Slot } from './slots';
import { scopeOf } from './statements';

/** The props that say where a chart comes from, and the statement of the source that they replace. */
interface Pointer {
  readonly entries: readonly (Entry | undefined)[];
  /** What is left of `spec.chart.spec`. */
  readonly rest?: readonly Entry[];
  readonly source?: Line;
}

const LIFTED = ['releaseName', 'targetNamespace', 'dependsOn', 'valuesFrom', 'values'];

/**
 * Writes each release as a HelmApp, if that makes exactly the same objects.
 * @param isShared Whether more than one place refers to a construct.
 */
export function withHelmApps(routine: Routine, isShared: (slot: Slot) => boolean): Routine {
  const folded = new Set<Line | undefined>();
  const lines = routine.lines.map((line): Line => {
    if (!isPlain(line, 'HelmRelease') || hasNamesake(line.slot)) return line;
    const ownSource = (slot: Slot): Line | undefined =>
      routine.lines.find((other) => other.slot === slot && !isShared(slot) && isTwin(other, line));
    const pointer = direct(line, ownSource) ?? templated(line, ownSource);
    if (!pointer) return line;

    const spec = at(line.props, 'spec');
    const lifted = LIFTED.map((key) => at(spec?.value, key));
    const chart = named('chart', [named('spec', pointer.rest ?? [])]);
    const props = mapOf([
      at(line.props, 'metadata'),
      ...pointer.entries,
      at(line.props, 'provides'),
      ...lifted.slice(0, -2),
      named('spec', [chart, ...omit(spec?.value, 'chart', 'chartRef', ...LIFTED)]),
      ...lifted.slice(-2),
    ]);
    const kept = new Set(remarksIn(props));
    const homeless = [line, pointer.source].flatMap((each) => remarksIn(each?.props)).filter((one) => !kept.has(one));
    folded.add(pointer.source);
    line.slot.class = own('HelmApp');
    return {
      ...line,
      props,
      comments: [...new Set([...(pointer.source?.comments ?? []), ...line.comments, ...homeless])],
    };
  });
  return { ...routine, lines: lines.filter((line) => !folded.has(line)) };
}

/** A Layer and a HelmApp cannot have one id. */
function hasNamesake(slot: Slot): boolean {
  return [...slot.forms].some(([{ layer }, form]) =>
    layer?.objects.some(
      (other) => isKind(other.id, KUSTOMIZATION) && other.id.name === form.id && !(other.layer && scopeOf(slot)),
    ),
  );
}

/** Whether a HelmApp would make this source: it gives it the release's metadata, and always an interval. */
function isTwin(source: Line, release: Line): boolean {
  const identity = ({ id, props }: Line): string => fingerprint(id) + fingerprint(at(props, 'metadata')?.value);
  return (
    identity(source) === identity(release) &&
    scopeOf(source.slot) === scopeOf(release.slot) &&
    release.flag === undefined &&
    waiversOf(source.slot).length === 0
  );
}

function linkIn(entry: Entry | undefined): Slot | undefined {
  return entry?.value.is === 'link' && !entry.value.fields && !entry.value.needsRef ? entry.value.target : undefined;
}

/** Whether a HelmApp takes this reference: a construct, or its name. */
const isTaken = (entry: Entry | undefined): boolean => entry?.value.is === 'map' || linkIn(entry) !== undefined;

const renamed = (key: string, entry: Entry | undefined): Entry | undefined => entry && { ...entry, key };
const isOci = ({ url }: JsonObject): boolean => stringAt(url)?.startsWith('oci://') ?? false;

/** A release with a `chartRef`. */
function direct({ props }: Line, ownSource: (slot: Slot) => Line | undefined): Pointer | undefined {
  const reference = at(props, 'spec', 'chartRef');
  const target = linkIn(reference);
  if (!isTaken(reference) || at(props, 'spec', 'chart')) return undefined;
  const source = target && ownSource(target);
  const isChart = (spec: JsonObject): boolean =>
    isOci(spec) && spec.ref !== undefined && jsonEquals(spec.layerSelector, CHART_LAYER);
  if (!source || !isPlain(source, 'OCIRepository') || !holdsFor(source, isChart))
    return { entries: [renamed('chart', reference)] };

  const spec = at(source.props, 'spec')?.value;
  const [first] = entriesOf(at(spec, 'ref')?.value);
  const isVersion = ({ ref }: JsonObject): boolean => {
    const version = stringAt(ref, first?.key ?? '');
    return version !== undefined && jsonEquals(ociRef(version) as JsonObject, ref);
  };
  const isMarked = [...source.slot.forms.values()].some(({ objects }) => objects[0].written.markers?.length);
  const version = !isMarked && holdsFor(source, isVersion) ? renamed('version', first) : undefined;
  const rest = omit(spec, 'url', 'layerSelector', ...(version ? ['ref'] : []));
  return { entries: [renamed('chart', at(spec, 'url')), version, named('source', rest)], source };
}

/** A release with a template for its HelmChart. */
function templated(line: Line, ownSource: (slot: Slot) => Line | undefined): Pointer | undefined {
  const template = at(line.props, 'spec', 'chart')?.value;
  const spec = at(template, 'spec')?.value;
  if (entriesOf(template).length !== 1 || at(line.props, 'spec', 'chartRef')) return undefined;
  const [name, version, reference] = ['chart', 'version', 'sourceRef'].map((key) => at(spec, key));
  const rest = omit(spec, 'chart', 'version', 'sourceRef');
  const target = linkIn(reference);
  const chartIs = (test: (spec: JsonObject, layer?: LayerPlan) => boolean): boolean =>
    holdsFor(line, (release, layer) => test(objectAt(release, 'chart', 'spec') ?? {}, layer));

  if (!isTaken(reference)) return undefined;
  if (chartIs(({ sourceRef }) => valueAt(sourceRef, 'kind') === 'HelmRepository')) {
    const twin = target && ownSource(target);
    const source = twin && isPlain(twin, 'HelmRepository') && holdsFor(twin, (each) => !isOci(each)) ? twin : undefined;
    const own = at(source?.props, 'spec')?.value;
    const chart = named('chart', [renamed('repository', at(own, 'url') ?? reference), renamed('name', name)]);
    return { entries: [chart, version, named('source', omit(own, 'url'))], rest, source };
  }

  // For a folder, a HelmApp always says when the chart is built anew.
  if (version || !chartIs(({ reconcileStrategy }) => reconcileStrategy === 'Revision')) return undefined;
  const others = rest.filter(({ key }) => key !== 'reconcileStrategy');
  if (chartIs(isInRepository)) return { entries: [name], rest: others };
  return { entries: [named('chart', [renamed('git', reference), renamed('path', name)])], rest: others };
}

function isInRepository(spec: JsonObject, layer: LayerPlan | undefined): boolean {
  if (!layer || layer.parent) return layer !== undefined && isInRepository(spec, layer.parent);
  const { kind, name, namespace = '' } = sourceIdOf(layer.model.kustomization);
  const folder = stringAt(spec, 'chart') ?? '';
  return jsonEquals(spec.sourceRef, { kind, name, namespace }) && folder === spelt(folder);
}

/** A folder as constructs write it. */
export function spelt(folder: string): string {
  return `.${posix.resolve('/', folder)}`;
}
