import { stringAt, type FieldPath, type JsonObject } from '../../core/json';
import type { HelmPart } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { readManifests } from '../../core/yaml/manifests';
import { duplicateKey } from '../../core/yaml/rules';
import { mask, type StandIns } from './mask';
import { isInCrds } from './templates';
import { mapScalars } from './values';

/** An object of a chart, as plain data. */
export interface ChartObject extends Omit<HelmPart, 'release'> {
  readonly body: JsonObject;
  readonly unknown?: readonly FieldPath[];
}

export interface HelmOutput {
  readonly objects: ChartObject[];
  /** Why Flux would refuse what helm has printed. */
  readonly fault?: string;
}

/** What an object of `templates/` is. A test is neither, since it is not installed. */
export function partOf(body: JsonObject): 'templates' | 'hook' | undefined {
  const events = stringAt(body, 'metadata', 'annotations', 'helm.sh/hook')?.split(',');
  if (!events) return 'templates';
  return events.every((event) => /^\s*test(?:-success|-failure)?\s*$/i.test(event)) ? undefined : 'hook';
}

/** The objects that `helm template` has printed, without tests. `parsed` keeps a document from being read twice. */
export function readOutput(text: string, parsed = new Map<string, HelmOutput>()): HelmOutput {
  const parts = text.split(/^---\r?\n(?=# Source: )/m).map((part) => {
    if (!parsed.has(part)) parsed.set(part, readPart(part));
    return parsed.get(part)!;
  });
  return { objects: parts.flatMap(({ objects }) => objects), fault: parts.find(({ fault }) => fault)?.fault };
}

function readPart(text: string): HelmOutput {
  const file = /^# Source: [^/\n]*\/(.*)$/m.exec(text)?.[1] ?? '';
  let { manifests, findings } = readManifests(text, file);
  const objects = manifests.flatMap(({ body, id }): ChartObject[] => {
    // Flux takes nothing else from that folder.
    if (isInCrds(file)) return id.kind === 'CustomResourceDefinition' ? [{ body, file, from: 'crds' }] : [];
    const from = partOf(body);
    return from ? [{ body, file, from }] : [];
  });
  // Helm lets the last of two equal keys win. Flux passes templates through kustomize, which refuses them.
  if (!objects.some(({ from }) => from === 'templates'))
    findings = findings.filter(({ rule }) => rule !== duplicateKey.id);
  const fault = findings.find(({ severity }) => severity === 'error');
  return { objects, ...(fault && { fault: `${file} gives YAML that Flux cannot use. ${fault.message}` }) };
}

/** The objects of the first render, with what differs in the second masked. Each is told by its name, or else its place. */
export function masked(
  first: readonly ChartObject[],
  second: readonly ChartObject[],
  standIns: StandIns,
): ChartObject[] {
  const keyOf = ({ file, body }: ChartObject): string => `${file} ${stringAt(body, 'kind')}`;
  const [own, others] = [groupBy(first, keyOf), groupBy(second, keyOf)];
  const nameOf = ({ body }: ChartObject) => stringAt(body, 'metadata', 'name');
  return first.map((object) => {
    const [peers, candidates] = [own.get(keyOf(object))!, others.get(keyOf(object)) ?? []];
    const namesakes = candidates.filter((candidate) => nameOf(candidate) === nameOf(object));
    const other =
      namesakes.length !== 1 && peers.length === candidates.length ? candidates[peers.indexOf(object)] : namesakes[0];
    if (other?.body === object.body) return object;
    // Nothing shows which of its fields would differ, so none is relied on.
    if (!other) return { ...object, body: mask(object.body, {}, standIns).body, unknown: [[]] };
    const { body, unknown } = mask(object.body, other.body, standIns);
    return unknown.length > 0 ? { ...object, body, unknown } : object;
  });
}

/** An object in which each field that holds some text has a placeholder for that, and is unknown. */
export function withoutText(object: ChartObject, text: string, placeholder: string): ChartObject {
  const found: FieldPath[] = [];
  const body = mapScalars(object.body, (scalar, field) => {
    if (typeof scalar !== 'string' || !scalar.includes(text)) return scalar;
    found.push(field);
    return scalar.split(text).join(placeholder);
  }) as JsonObject;
  return found.length === 0 ? object : { ...object, body, unknown: [...(object.unknown ?? []), ...found] };
}
