// All that fluxcdk takes from the private parts of cdk8s and constructs. `toJson` drops nulls and sorts keys, so what
// the user gave survives only in private fields, and there are no hooks for the making of an object or a run of helm.
// https://github.com/cdk8s-team/cdk8s-core/tree/v2.68.0/src

import { ApiObject, App, Chart, Helm, Include, JsonPatch, type IncludeProps } from 'cdk8s';
import type { Construct, IConstruct } from 'constructs';
import type { Operation } from 'fast-json-patch';
import * as fs from 'node:fs';
import { FluxcdkError, messageOf } from '../../core/errors';
import { jsonEquals, setKey, type JsonObject, type JsonValue } from '../../core/json';
import { runProgramSync } from '../../core/system/run';

interface ObjectInternals {
  readonly props: {
    readonly apiVersion: string;
    readonly kind: string;
    readonly metadata?: { readonly [Key in 'name' | 'namespace' | 'labels' | 'annotations']?: unknown };
  };
  readonly patches: readonly JsonPatch[];
}

interface MetadataInternals {
  readonly labels: object;
  readonly annotations: object;
  readonly finalizers: readonly unknown[];
  readonly ownerReferences: readonly unknown[];
  readonly _additionalAttributes: object;
}

export function internalsOf(object: ApiObject): ObjectInternals {
  return object as unknown as ObjectInternals;
}

/** The object's metadata as it stands now, with its values not yet resolved. */
export function rawMetadataOf({ metadata }: ApiObject): object {
  const { labels, annotations, finalizers, ownerReferences, _additionalAttributes } =
    metadata as unknown as MetadataInternals;
  const own = { name: metadata.name, namespace: metadata.namespace, labels, annotations, finalizers, ownerReferences };
  return withOthers(own, _additionalAttributes);
}

/** Adds to `target`, after its own entries, those of `others` whose keys it lacks. */
export function withOthers<Target extends object>(target: Target, others: object | undefined): Target {
  for (const key of Object.keys(others ?? {})) {
    if (!Object.hasOwn(target, key)) setKey(target as JsonObject, key, (others as JsonObject)[key] as JsonValue);
  }
  return target;
}

export function operationsOf(object: ApiObject): Operation[] {
  return internalsOf(object).patches.map((patch) => (patch as unknown as { _toJson(): Operation })._toJson());
}

/** Why an object's `toJson` failed, without the rest of cdk8s's message: that prints the object, which may be a Secret. */
export function causeOfFailure(error: unknown): string | undefined {
  return /^Failed serializing construct .*? with name '.*?': (.*)/.exec(messageOf(error))?.[1];
}

export interface Hooks {
  /** Sees an object while it is being made, and may give it a namespace. */
  onObject(object: ApiObject): string | undefined;
  /** Whether the dependencies in this app have to stay as they were declared. */
  keepsDependencies(app: IConstruct): boolean;
  /** The namespace for a `Helm` that names none. Without one, helm asks the environment and the kubeconfig. */
  helmNamespace(scope: IConstruct): string | undefined;
}

const HOOKS = Symbol.for('fluxcdk.hooks');
const shared = Chart as { [HOOKS]?: Hooks };

/** Hooks into cdk8s, once for all copies of fluxcdk, and stops if it is not as this file expects. */
export function hookIntoCdk8s(hooks: Hooks): void {
  if (shared[HOOKS]) return;
  rely('The making of an object', hookObjects);
  rely('The synthesis of a chart', hookSynthesis);
  rely('The run of helm', () => Helm.prototype instanceof Include && hookHelm());
  probe();
  shared[HOOKS] = hooks;
}

/** Stops if `use` throws, or gives false. */
function rely(part: string, use: () => unknown): void {
  let cause: unknown;
  try {
    if (use() !== false) return;
  } catch (error) {
    cause = error;
  }
  delete shared[HOOKS];
  const [cdk8s, constructs] = [require('cdk8s/package.json'), require('constructs/package.json')] as {
    version: string;
  }[];
  throw new FluxcdkError(
    `This fluxcdk cannot work with cdk8s ${cdk8s!.version} and constructs ${constructs!.version}, whose private parts have changed.\n` +
      `${part} is not as it was, so synth could lose values. Upgrade fluxcdk, or go back to the versions that you had.`,
    { cause },
  );
}

/** The first step of ApiObject's constructor is to call `Chart.of` with the new object. Its last sets `metadata`. */
function hookObjects(): void {
  const chartOf = Chart.of.bind(Chart);
  Chart.of = (construct) => {
    const object = construct as ApiObject;
    const isUnfinished = Object.prototype.isPrototypeOf.call(ApiObject.prototype, object) && !object.metadata;
    const namespace = isUnfinished ? shared[HOOKS]?.onObject(object) : undefined;
    if (namespace === undefined) return chartOf(construct);
    Object.defineProperty(object, 'metadata', {
      configurable: true,
      set(metadata: object) {
        const value = Object.assign(metadata, { namespace });
        Object.defineProperty(object, 'metadata', { value, enumerable: true, writable: true, configurable: true });
      },
    });
    return chartOf(construct);
  };
}

/**
 * A plain chart's `toJson()`, which `Testing.synth` calls, adds dependencies all over the app: from each chart to
 * those in it, and between all their objects. They would pass for declared ones, so they are taken back.
 */
function hookSynthesis(): void {
  const app = App as unknown as { _synthChart(chart: Chart): unknown[] };
  const synthChart = app._synthChart.bind(App);
  app._synthChart = (chart) => {
    const { root } = chart.node;
    const declared = (shared[HOOKS]?.keepsDependencies(root) ? root.node.findAll() : []).map(({ node }) => {
      const internals = node as unknown as { _dependencies?: Set<unknown> };
      return [internals, new Set(internals._dependencies)] as const;
    });
    try {
      return synthChart(chart);
    } finally {
      for (const [internals, dependencies] of declared) internals._dependencies = dependencies;
    }
  };
}

/** `Helm` runs helm, and then passes its scope and the file of the output to `Include`. The run is put off until then. */
function hookHelm(): void {
  const { _child_process: runner } = require('cdk8s/lib/_child_process') as { _child_process: { spawnSync: unknown } };
  let pending: [program: string, args: string[]][] = [];
  runner.spawnSync = (program: string, args: string[]) => ((pending = [[program, args]]), { status: 0, stdout: '' });
  class RenderedChart extends Include {
    constructor(scope: Construct, id: string, props: IncludeProps) {
      rely('The run of helm', () => pending.length > 0);
      const [program, args] = pending.pop()!;
      // `--namespace` wins over the variable, and that over the kubeconfig.
      const namespace = shared[HOOKS]?.helmNamespace(scope);
      const { status, stdout, stderr } = runProgramSync(program, args, {
        env: namespace ? { HELM_NAMESPACE: namespace } : {},
      });
      if (status !== 0) throw new FluxcdkError(`Helm ${id} cannot be rendered: ${stderr.trim()}`);
      fs.writeFileSync(props.url, stdout);
      super(scope, id, props);
    }
  }
  Object.setPrototypeOf(Helm, RenderedChart);
}

/** Tries each of the above on an app of its own. */
function probe(): void {
  const expect = (part: string, read: () => unknown, wanted: unknown): void =>
    rely(part, () => jsonEquals(read() as JsonValue, wanted as JsonValue));
  const props = { apiVersion: 'v1', kind: 'Probe', metadata: { name: 'a', generateName: 'b' } };
  shared[HOOKS] = {
    onObject: (object) => (expect("An object's props field", () => internalsOf(object).props, props), 'c'),
    keepsDependencies: () => true,
    helmNamespace: () => undefined,
  };
  const outer = new Chart(new App(), 'outer');
  const inner = new Chart(outer, 'inner');
  const object = new ApiObject(inner, 'object', props);
  const { metadata } = object;
  expect('The making of an object', () => metadata.namespace, 'c');
  metadata.addLabel('d', 'e');
  metadata.addAnnotation('f', 'g');
  metadata.addFinalizers('h');
  metadata.addOwnerReference({ apiVersion: 'v1', kind: 'Probe', name: 'i', uid: 'j' });
  metadata.add('k', 'l');
  expect("An object's metadata", () => rawMetadataOf(object), metadata.toJson());

  inner.addDependency(new Chart(outer, 'other'));
  outer.toJson();
  expect('The synthesis of a chart', () => [outer, inner].map(({ node }) => node.dependencies.length), [0, 1]);

  object.addJsonPatch(JsonPatch.remove('/m/n'));
  expect("An object's patches field", () => operationsOf(object), [{ op: 'remove', path: '/m/n' }]);
  try {
    object.toJson();
  } catch (error) {
    rely('The cause of an error', () => causeOfFailure(error) !== undefined);
  }
}
