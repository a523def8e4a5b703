// https://fluxoperator.dev/docs/crd/resourceset/#resources-configuration
import { CONFIG_MAP, SECRET, isKind } from '../../core/identity';
import { listAt, objectAt, stringAt, textsIn, valueAt, type FieldPath, type JsonObject } from '../../core/json';
import { amended, isEncrypted, isUnknown, manifestOf, type Manifest } from '../../core/manifest';
import { readManifests } from '../../core/yaml/manifests';
import { isEditedLive } from '../substitution-variables';
import { STATIC_ID, asksServer, inputsOf, providersOf, type Surroundings } from './inputs';
import { copySourceOf, switchOf } from './switches';
import { Inexact, TemplateFailure, fail, inexact } from './template/faults';
import { compileTemplate, type IsOpaque } from './template/render';
import { DERIVED, GIVEN, withPlainSamples } from './template/samples';
import { toYaml } from './template/to-yaml';
import { fromJson } from './template/values';

const UNREADABLE = new Map([
  ['yaml-syntax', 'What it renders is not YAML.'],
  ['not-a-manifest', 'It renders a document that is not an object, as when an action prints its result by mistake.'],
]);

export type Expansion =
  | { readonly objects: Manifest[] }
  /** The operator stalls on it, or what it makes is not known. */
  | { readonly fault: 'stalls' | 'inexact'; readonly message: string; readonly field: FieldPath };

/** The objects that Flux Operator makes of a ResourceSet, before `commonMetadata`. */
export function expandResourceSet(set: Manifest, around: Surroundings): Expansion {
  const expander = new Expander(set, around);
  try {
    return { objects: expander.objects() };
  } catch (error) {
    const { field, input, sampled } = expander;
    if (error instanceof Inexact && sampled)
      return { fault: 'inexact', message: `${sampled.key}, which asks a server`, field: ['spec', 'inputsFrom'] };
    if (error instanceof Inexact) return { fault: 'inexact', message: error.message, field };
    if (error instanceof RangeError) return { fault: 'inexact', message: 'too much memory', field };
    if (!(error instanceof TemplateFailure)) throw error;
    return { fault: 'stalls', message: input ? `${error.message} That is with ${input}.` : error.message, field };
  }
}

class Expander {
  /** Where it is at work, for a fault. */
  field: FieldPath = ['spec', 'inputsFrom'];
  input?: string;
  /** A provider for which a sample stands in. The templates are then only tried, and their objects are not known. */
  sampled?: Manifest;
  private isOpaque: IsOpaque = () => false;
  private readonly made = new Map<string, Manifest>();

  constructor(
    private readonly set: Manifest,
    private readonly around: Surroundings,
  ) {}

  objects(): Manifest[] {
    const { set } = this;
    if (isEncrypted(set.body)) inexact('ciphertext');
    for (const key of ['inputs', 'inputsFrom', 'resources', 'steps']) {
      if (Array.isArray(valueAt(set.body, 'spec', key) ?? [])) continue;
      this.field = ['spec', key];
      if (isUnknown(set, this.field)) inexact(`${key} from a variable`);
      fail(`spec.${key} has to be a list.`);
    }
    const providers = providersOf(set, this.around);
    this.sampled = providers.find(asksServer);
    const given = inputsOf(set, providers);
    const inputs = given.map(fromJson);
    this.isOpaque = opaqueAmong([set, ...providers]);
    const parts = this.parts();
    if (inputs.length === 0 && listAt(set.body, 'spec', 'inputsFrom').length > 0) return [];

    for (const [step, part] of parts.entries()) {
      const resources = listAt(set.body, ...part, 'resources').map((_, index) => [...part, 'resources', index]);
      const fields = stringAt(set.body, ...part, 'resourcesTemplate') ? [[...part, 'resourcesTemplate']] : [];
      for (const field of [...resources, ...fields]) {
        [this.field, this.input] = [field, undefined];
        const isText = fields.includes(field);
        const template = valueAt(set.body, ...field)!;
        const render = compileTemplate(isText ? (template as string) : toYaml(fromJson(template)), this.isOpaque);
        for (const [index, input] of (inputs.length > 0 ? inputs : [new Map()]).entries()) {
          this.input = inputs.length > 0 ? nameOfInput(given[index]!, index) : 'no inputs';
          const bodies = this.read(withPlainSamples(render(input)), isText);
          for (const body of this.sampled ? [] : bodies) this.add(body, step, isText || inputs.length > 0);
        }
      }
    }
    return this.sampled ? inexact('a sample') : [...this.made.values()];
  }

  /** The fields that hold templates: each step, or else the spec. */
  private parts(): FieldPath[] {
    const holds = (part: FieldPath): boolean =>
      listAt(this.set.body, ...part, 'resources').length > 0 || !!stringAt(this.set.body, ...part, 'resourcesTemplate');
    const steps = listAt(this.set.body, 'spec', 'steps').map((_, index) => ['spec', 'steps', index]);
    if (steps.length === 0) return [['spec']];
    this.field = ['spec', 'steps'];
    if (holds(['spec'])) fail('With steps, it can have no resources or resourcesTemplate of its own.');
    return steps.every(holds) ? steps : fail('A step has neither resources nor a resourcesTemplate.');
  }

  private read(text: string, isStream: boolean): JsonObject[] {
    const { manifests, findings } = readManifests(text, '');
    const fault = findings.find(({ severity }) => severity === 'error');
    // Go's reader lets the last of two equal keys win, and ours has limits of its own.
    if (fault && (this.isOpaque(text) || !UNREADABLE.has(fault.rule))) inexact(`YAML that is in doubt (${fault.rule})`);
    if (fault) fail(UNREADABLE.get(fault.rule)!);
    if (manifests.some(({ id }) => id.kind === '')) fail('It renders an object without a kind.');
    // ReadObjects in https://github.com/fluxcd/pkg/blob/ssa/v0.67.5/ssa/utils/object.go
    const isKept = ({ id, version }: Manifest): boolean =>
      id.name !== '' && version !== '' && id.group !== 'kustomize.config.k8s.io';
    return (isStream ? manifests.filter(isKept) : manifests).map(({ body }) => body);
  }

  private add(body: JsonObject, step: number, canOptOut: boolean): void {
    const { set, field, made } = this;
    const isText = typeof field.at(-1) === 'string';
    const object = manifestOf(body, {
      locate: (inner = []) => set.origin.locate(isText ? field : [...field, ...inner]),
    });
    const reconcile = switchOf(object, 'reconcile') ?? '';
    if (this.isOpaque(reconcile)) inexact('a switch that only the cluster has');
    if (canOptOut && reconcile === 'disabled') return;
    const first = made.get(object.key);
    if (first && first.operator?.step !== step) fail(`${object.key} is in two steps.`);
    if (first) return;

    const from = [CONFIG_MAP, SECRET].some((kind) => isKind(object.id, kind)) && switchOf(object, 'copyFrom');
    if (from && !copySourceOf(object) && !this.isOpaque(from)) fail('copyFrom has to be <namespace>/<name>.');
    const copy = withCopiedData(object, this.around);
    const unknown = [...textsIn(body, this.isOpaque).map((text) => text.field), ...(copy.unknown ?? [])];
    made.set(object.key, amended(copy, { operator: { step }, unknown: unknown.length > 0 ? unknown : undefined }));
  }
}

/** A variable that could not be filled is still there as `${NAME}`. */
function opaqueAmong(owners: readonly Manifest[]): IsOpaque {
  const texts = owners.flatMap(({ body, unknown = [] }) =>
    unknown.map((field) => `${String(field.at(-1))} ${stringAt(body, ...field)}`),
  );
  const marks = [...new Set([STATIC_ID, GIVEN, DERIVED, ...(texts.join(' ').match(/\$\{#?\w+/g) ?? [])])];
  return (text) => marks.some((mark) => text.includes(mark));
}

function nameOfInput(input: JsonObject, index: number): string {
  const [kind, name] = ['kind', 'name'].map((key) => stringAt(input, 'provider', key));
  if (kind === undefined) return `permutation ${index + 1}`;
  return kind === 'ResourceSet' ? `spec.inputs[${index}]` : `${input.id === GIVEN ? 'any' : 'the'} input from ${name}`;
}

/** A Secret's values are never copied, so that they cannot reach a message. */
function withCopiedData(object: Manifest, { lookup }: Surroundings): Manifest {
  const from = copySourceOf(object);
  if (!from) return object;
  const source = isKind(from, CONFIG_MAP) ? lookup(from) : undefined;
  const maps = ['data', isKind(from, CONFIG_MAP) ? 'binaryData' : 'stringData'];
  if (!source || isEncrypted(source.body) || isEditedLive(source) || isUnknown(source, ['metadata', 'name']))
    return amended(object, { unknown: maps.map((map) => [map]) });
  const binaryData = objectAt(source.body, 'binaryData');
  const body = { ...object.body, data: objectAt(source.body, 'data') ?? {}, ...(binaryData && { binaryData }) };
  return amended(object, { body, unknown: source.unknown?.filter(([map]) => maps.includes(map as string)) });
}
