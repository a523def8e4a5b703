import type { ControllerFlags, FluxFlags } from '../core/controller-flags';
import type { ClusterModel } from '../core/fleet';
import { isKind, type GroupKind } from '../core/identity';
import { listAt, stringAt, valueAt, scalarText, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import * as kinds from './kinds';

const DEPLOYMENT = { group: 'apps', kind: 'Deployment' };

/** The controllers that take lockdown flags, each with its kinds. source-controller follows no reference elsewhere. */
const CONTROLLERS: Readonly<Record<string, readonly GroupKind[]>> = {
  'kustomize-controller': [kinds.KUSTOMIZATION],
  'helm-controller': [kinds.HELM_RELEASE],
  'notification-controller': [kinds.ALERT, kinds.PROVIDER, kinds.RECEIVER],
  'image-reflector-controller': [kinds.IMAGE_REPOSITORY, kinds.IMAGE_POLICY],
  'image-automation-controller': [kinds.IMAGE_UPDATE_AUTOMATION],
  'source-watcher': [kinds.ARTIFACT_GENERATOR],
};

// https://fluxcd.io/flux/installation/configuration/multitenancy/
const LOCKDOWN: ControllerFlags = { noCrossNamespaceRefs: true, noRemoteBases: true, defaultServiceAccount: 'default' };

export function controllerOf(kind: GroupKind): string | undefined {
  return Object.keys(CONTROLLERS).find((name) => CONTROLLERS[name]?.some((each) => isKind(kind, each)));
}

/** The flags of the controller that reconciles a kind. Where no file shows them, `lockdown` stands for all of them. */
export function flagsFor(
  { flags, lockdown }: Pick<ClusterModel, 'flags' | 'lockdown'>,
  kind: GroupKind,
): ControllerFlags {
  const controller = controllerOf(kind);
  if (controller === undefined) return {};
  return flags ? (flags[controller] ?? {}) : lockdown ? LOCKDOWN : {};
}

/**
 * Each controller's flags: from its Deployment among the objects, else from the `patches` for that. `instances` are the
 * specs of Flux Operator's instances. `lockdown` is whether kustomize-controller has the usual ones.
 */
export function readFlags(
  objects: readonly Manifest[],
  instances: readonly JsonValue[],
  patches: readonly JsonValue[],
): { flags: FluxFlags; lockdown: boolean } {
  const tenancy = instances.find((spec) => valueAt(spec, 'cluster', 'multitenant') === true);
  const defaultServiceAccount = stringAt(tenancy, 'cluster', 'tenantDefaultServiceAccount') ?? 'default';
  const deployments = objects.filter(({ id }) => isKind(id, DEPLOYMENT));
  const flags: Record<string, ControllerFlags> = {};
  for (const controller of Object.keys(CONTROLLERS)) {
    const deployment = deployments.find(({ id }) => id.name === controller);
    const texts = deployment
      ? listAt(deployment.body, 'spec', 'template', 'spec', 'containers').map((container) =>
          listAt(container, 'args').map(scalarText).join(' '),
        )
      : patches.filter((patch) => isFor(controller, patch)).map((patch) => stringAt(patch, 'patch') ?? '');
    flags[controller] = parseFlags(texts.join('\n'), tenancy ? { ...LOCKDOWN, defaultServiceAccount } : {});
  }
  const own = flags['kustomize-controller'];
  const isUsual = own?.noCrossNamespaceRefs === true && own.defaultServiceAccount === 'default';
  return { flags, lockdown: tenancy !== undefined || isUsual };
}

/** Whether a kustomize patch selects a controller's Deployment. A target's name is a whole-text regular expression. */
function isFor(controller: string, patch: JsonValue): boolean {
  const target = valueAt(patch, 'target');
  if (!target) return new RegExp(`name"?:\\s*["']?${controller}(?![\\w-])`).test(stringAt(patch, 'patch') ?? '');
  const selector = stringAt(target, 'labelSelector') ?? '';
  // Flux's labels are the same on all controllers, but for those that hold the controller's name.
  const named: readonly string[] = selector.match(/[\w-]+-(?:controller|watcher)\b/g) ?? [];
  if (named.length > 0 && named.includes(controller) === /!=|\bnotin\b/.test(selector)) return false;
  return matches(stringAt(target, 'kind'), DEPLOYMENT.kind) && matches(stringAt(target, 'name'), controller);
}

function matches(pattern: string | undefined, text: string): boolean {
  try {
    return pattern === undefined || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    return false;
  }
}

/** As Go's flags are read: the last one wins, a switch needs no value, and a text may follow after a space. */
function parseFlags(source: string, base: ControllerFlags): ControllerFlags {
  const text = source.replace(/(?:^|\s)#.*/gm, '');
  const last = (pattern: string): string | undefined =>
    [...text.matchAll(new RegExp(pattern, 'g'))].map(([, value = 'true']) => value).at(-1);
  const isOn = (name: string): boolean | undefined => {
    const value = last(`${name}(?![\\w-])(?:=([^\\s"',]*))?`);
    return value === undefined ? undefined : /^(?:1|t|true)$/i.test(value);
  };
  const account = last('--default-service-account(?:=| (?!-))([a-z0-9.-]*)') ?? base.defaultServiceAccount;
  return {
    noCrossNamespaceRefs: isOn('--no-cross-namespace-refs') ?? base.noCrossNamespaceRefs,
    noRemoteBases: isOn('--no-remote-bases') ?? base.noRemoteBases,
    defaultServiceAccount: account || undefined,
    appliesRolesFirst: /--custom-apply-stage-kinds[= ]\S*\/Role\b/.test(text) || undefined,
    retriesOnFailure: isOn('DefaultToRetryOnFailure'),
  };
}
