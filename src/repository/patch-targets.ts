import { NAMESPACE, isKind, type ObjectId } from '../core/identity';
import { listAt, objectAt, stringAt, valueAt, scalarText, type JsonObject, type JsonValue } from '../core/json';
import { manifestOf, type Manifest } from '../core/manifest';
import { NO_ORIGIN } from '../core/origin';
import { tryRe2 } from '../kubernetes/regex';
import { nameOf } from './files';
import type { Settings } from './build-settings';
import type { BuildInputs } from './inputs';
import { patchesOf } from './patches';
import { resolveEntry } from './paths';

/** An object in the middle of a build. It errs towards being selected, since only kustomize knows for sure. */
export interface Candidate {
  readonly object: Manifest;
  /** A target may name either. Without them it may have any name and namespace. */
  ids?: readonly [written: ObjectId, current: ObjectId];
  /** The text of all that may have given it labels or annotations. */
  additions: string;
}

export const candidateOf = (object: Manifest): Candidate => ({ object, ids: [object.id, object.id], additions: '' });

function matches(pattern: string | undefined, text: string): boolean {
  if (pattern === undefined || pattern === text) return true;
  if (/^[\w-]+$/.test(pattern)) return false;
  const regex = tryRe2(`^(?:${pattern})$`);
  return regex instanceof SyntaxError || regex.test(text);
}

/** Only a requirement that a key be there is judged: a patch may have removed what the others rule out. */
function mayMeet(selector = '', marks: JsonValue | undefined, additions: string): boolean {
  return selector.split(/,(?![^(]*\))/).every((requirement) => {
    const [, key, value, values] = /^\s*([\w./-]+)\s*(?:==?\s*([\w.-]*)|\sin\s*\((.*)\))?\s*$/.exec(requirement) ?? [];
    if (key === undefined || additions.replaceAll('~1', '/').includes(key)) return true;
    const own = valueAt(marks, key);
    const wanted = (value ?? values)?.split(',');
    return own !== undefined && (wanted?.some((each) => each.trim() === scalarText(own ?? '')) ?? true);
  });
}

// Select in https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/resmap/reswrangler.go
export function maySelect(target: JsonValue | undefined, { object, ids, additions }: Candidate): boolean {
  const fits = (key: string, text: string): boolean => matches(stringAt(target, key), text);
  const meets = (key: string, map: string): boolean =>
    mayMeet(stringAt(target, key), valueAt(object.body, 'metadata', map), additions);
  if (!fits('kind', object.id.kind) || !fits('group', object.id.group) || !fits('version', object.version))
    return false;
  if (ids === undefined) return true;
  return (
    ids.some(({ name }) => fits('name', name)) &&
    ids.some(({ namespace = 'default' }) => fits('namespace', namespace)) &&
    meets('labelSelector', 'labels') &&
    meets('annotationSelector', 'annotations')
  );
}

/** A patch with a `target`, as one build meets it. */
export interface TargetUse {
  readonly settings: Settings;
  readonly field: readonly [list: string, index: number];
  readonly target: JsonObject;
  /** Set when it is certain to select nothing: the objects that it could have selected. */
  readonly missed?: readonly Manifest[];
}

/** What has been gathered for a kustomization. It is `open` if it also holds objects that were not seen. */
interface Scope {
  readonly candidates: Candidate[];
  open: boolean;
}

const GENERATORS = { configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' };

/**
 * Goes through a build that succeeded in kustomize's order, which runs `patches` before it sets a namespace, a prefix or
 * labels, and `patchesJson6902` after. It passes over a target that selects nothing without a word.
 * configureBuiltinTransformers in https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/internal/target/kusttarget_configplugin.go
 */
export function targetUses(inputs: BuildInputs): TargetUse[] {
  const hasTarget = ({ body }: Settings): boolean =>
    ['patches', 'patchesJson6902'].some((list) => listAt(body, list).some((entry) => objectAt(entry, 'target')));
  if (!inputs.settings.some(hasTarget)) return [];
  const uses: TargetUse[] = [];
  const byFolder = new Map(inputs.settings.slice(0, -1).map((settings) => [settings.folder, settings]));

  function add(folder: string, entry: JsonValue, scope: Scope, isComponent: boolean): void {
    const place = typeof entry === 'string' ? resolveEntry(folder, entry) : undefined;
    const [file, settings] = place === undefined ? [] : [inputs.opened.get(place), byFolder.get(place)];
    if (settings && isComponent) return void build([settings], scope);
    const candidates = file?.objects().manifests.map(candidateOf) ?? [];
    // Before `flux bootstrap` has run, its files are empty and already have their patches.
    const open = !file || (candidates.length === 0 && nameOf(file.repositoryPath).startsWith('gotk-'));
    const inner = settings ? build([settings]) : { candidates, open };
    for (const candidate of inner.candidates) scope.candidates.push(candidate);
    scope.open ||= inner.open;
  }

  function patch(settings: Settings, list: string, scope: Scope): void {
    for (const [index, entry] of listAt(settings.body, list).entries()) {
      const target = objectAt(entry, 'target');
      const selected = scope.candidates.filter((candidate) => maySelect(target, candidate));
      const missed = scope.open || selected.length > 0 ? undefined : scope.candidates.map(({ object }) => object);
      if (target) uses.push({ settings, field: [list, index], target, missed });

      const values = patchesOf({ settings: [{ ...settings, body: { [list]: [entry] } }], opened: inputs.opened });
      const text = textOf(values.map(({ value }) => value));
      scope.open ||= /"path":"(?:\/kind|\/apiVersion|)"/.test(text) || !!valueAt(entry, 'options', 'allowKindChange');
      const renames = /"path":"\/metadata(?:\/name|\/namespace)?"/.test(text) || valueAt(entry, 'options');
      for (const candidate of selected) {
        if (renames) candidate.ids = undefined;
        if (/labels|annotations/.test(text)) candidate.additions += text;
      }
    }
  }

  /** Flux merges its settings into the folder's own file, so those two are `parts` of one kustomization. */
  function build(parts: readonly Settings[], scope: Scope = { candidates: [], open: false }): Scope {
    const entries = (list: string): JsonValue[] => parts.flatMap(({ body }) => listAt(body, list));
    const setting = (...keys: string[]): string | undefined =>
      parts.flatMap(({ body }) => keys.flatMap((key) => stringAt(body, key) ?? [])).at(-1);
    const { folder, body } = parts[0]!;
    for (const entry of [...entries('resources'), ...entries('bases')]) add(folder, entry, scope, false);
    for (const [list, kind] of Object.entries(GENERATORS)) {
      for (const generator of entries(list)) {
        const object = manifestOf({ apiVersion: 'v1', kind, metadata: generator }, NO_ORIGIN);
        const additions = textOf([valueAt(generator, 'options'), body.generatorOptions]);
        scope.candidates.push({ ...candidateOf(object), additions });
      }
    }
    scope.open ||= ['generators', 'helmCharts'].some((list) => entries(list).length > 0);
    for (const entry of entries('components')) add(folder, entry, scope, true);
    for (const list of ['patchesStrategicMerge', 'patches']) for (const part of parts) patch(part, list, scope);

    const [namespace, prefix = '', suffix = ''] = [
      setting('namespace', 'targetNamespace'),
      setting('namePrefix'),
      setting('nameSuffix'),
    ];
    const additions = textOf([body.labels, body.commonLabels, body.commonAnnotations, entries('buildMetadata')]);
    for (const candidate of scope.candidates) {
      const renamed = (id: ObjectId): ObjectId => {
        const name = isKind(id, NAMESPACE) ? (namespace ?? id.name) : prefix + id.name + suffix;
        return { ...id, name, namespace: namespace ?? id.namespace };
      };
      candidate.ids &&= [candidate.ids[0], renamed(candidate.ids[1])];
      candidate.additions += additions;
    }
    for (const part of parts) patch(part, 'patchesJson6902', scope);
    if (entries('replacements').length + entries('transformers').length > 0)
      for (const candidate of scope.candidates) candidate.ids = undefined;
    return scope;
  }

  build([byFolder.get(inputs.folder)!, inputs.settings.at(-1)!]);
  return uses;
}

const textOf = (value: unknown): string =>
  JSON.stringify(value, (_, each: unknown) => (typeof each === 'bigint' ? 0 : each));
