import type { ControllerFlags, FluxFlags, Watch } from '../core/controller-flags';
import { FLUX_NAMESPACE } from '../core/fleet';
import { listAt, scalarText, stringAt, valueAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { lockdownOf } from './flags';
import { CONTROLLERS, controllerDeployments, isWhole } from './installation';
import type { Instance } from './operator/instance';

/**
 * Each controller's flags: from its Deployment among the objects, else from Flux Operator's instance and the `patches`
 * for that Deployment. `lockdown` is whether kustomize-controller has the usual ones.
 */
export function readFlags(
  objects: readonly Manifest[],
  [instance]: readonly Instance[],
  patches: readonly JsonValue[],
): { flags: FluxFlags; lockdown: boolean } {
  const deployments = controllerDeployments(objects);
  const isTenancy = valueAt(instance?.spec, 'cluster', 'multitenant') === true;
  const account = stringAt(instance?.spec, 'cluster', 'tenantDefaultServiceAccount');
  const flags: Record<string, ControllerFlags> = {};
  for (const controller of Object.keys(CONTROLLERS)) {
    const copies = deployments.get(controller) ?? [];
    const own = copies.find(({ id }) => id.name === controller) ?? copies[0];
    const patched = patches.filter((patch) => isFor(controller, patch)).map((patch) => stringAt(patch, 'patch') ?? '');
    const text = own ? argumentsOf(own) : [...impliedBy(instance, controller), ...patched].join('\n');
    const watches = own
      ? copies.map((copy) => watchOf(argumentsOf(copy), copy.id.namespace))
      : [watchOf(text, instance?.namespace), ...shardsOf(instance, controller).watches];
    const holder = own ?? (instance && isWhole(instance) ? instance.holder : undefined);
    // The value of a variable is not known.
    const isShown = holder !== undefined && !text.includes('${');
    flags[controller] = {
      ...parseFlags(text, isTenancy ? lockdownOf(controller, account) : {}),
      ...(isShown && { shownBy: holder.id }),
      ...(isShown && watches.every(({ selector, namespace }) => selector ?? namespace) && { watches }),
    };
  }
  const own = flags['kustomize-controller'];
  const isUsual = own?.noCrossNamespaceRefs === true && own.defaultServiceAccount === 'default';
  return { flags, lockdown: isTenancy || isUsual };
}

function argumentsOf({ body }: Manifest): string {
  const containers = listAt(body, 'spec', 'template', 'spec', 'containers');
  return containers.map((container) => listAt(container, 'args').map(scalarText).join(' ')).join('\n');
}

// The arguments that the operator derives from an instance's fields. https://fluxoperator.dev/docs/crd/fluxinstance/
function impliedBy(instance: Instance | undefined, controller: string): string[] {
  const hasWatcher = listAt(instance?.spec, 'components').includes('source-watcher');
  const hasIdentities = valueAt(instance?.spec, 'cluster', 'objectLevelWorkloadIdentity') === true;
  const { key, watches } = shardsOf(instance, controller);
  return [
    ...(hasWatcher && /^(?:kustomize|helm)-/.test(controller) ? ['--feature-gates=ExternalArtifact=true'] : []),
    ...(hasIdentities && controller !== 'source-watcher' ? ['--feature-gates=ObjectLevelWorkloadIdentity=true'] : []),
    ...(watches.length > 0 ? [`--watch-label-selector=!${key}`] : []),
  ];
}

function shardsOf(instance: Instance | undefined, controller: string): { key: string; watches: Watch[] } {
  const key = stringAt(instance?.spec, 'sharding', 'key') ?? 'sharding.fluxcd.io/key';
  const shards = controller === 'notification-controller' ? [] : listAt(instance?.spec, 'sharding', 'shards');
  return { key, watches: shards.map((shard) => ({ selector: `${key}=${scalarText(shard)}` })) };
}

/** Whether a kustomize patch selects a controller's Deployment. A target's name is a whole-text regular expression. */
function isFor(controller: string, patch: JsonValue): boolean {
  const target = valueAt(patch, 'target');
  if (!target) return new RegExp(`name"?:\\s*["']?${controller}(?![\\w-])`).test(stringAt(patch, 'patch') ?? '');
  const selector = stringAt(target, 'labelSelector') ?? '';
  // Flux's labels are the same on all controllers, but for those that hold the controller's name.
  const named: readonly string[] = selector.match(/[\w-]+-(?:controller|watcher)\b/g) ?? [];
  if (named.length > 0 && named.includes(controller) === /!=|\bnotin\b/.test(selector)) return false;
  return matches(stringAt(target, 'kind'), 'Deployment') && matches(stringAt(target, 'name'), controller);
}

function matches(pattern: string | undefined, text: string): boolean {
  try {
    return pattern === undefined || new RegExp(`^(?:${pattern})$`).test(text);
  } catch {
    return false;
  }
}

/** Each value of a flag, as Go reads them: a switch needs none, and a text may follow after a space. */
function valuesOf(source: string, flag: string, value?: string): string[] {
  const pattern = value ? `--${flag}(?:=| (?!-))(${value})` : `--${flag}(?![\\w-])(?:=([^\\s"',]*))?`;
  const text = source.replace(/(?:^|\s)#.*/gm, '');
  return [...text.matchAll(new RegExp(pattern, 'g'))].map(([, found = 'true']) => found);
}

const isTrue = (value: string): boolean => /^(?:1|t|true)$/i.test(value);

/** Of several values, the last one wins. */
function switchOf(text: string, flag: string): boolean | undefined {
  return valuesOf(text, flag).map(isTrue).at(-1);
}

function watchOf(text: string, own = FLUX_NAMESPACE): Watch {
  const selector = valuesOf(text, 'watch-label-selector', `(?:(?! --)[^\\n"'}\\]])*`).at(-1)?.trim();
  return { ...(selector && { selector }), ...(switchOf(text, 'watch-all-namespaces') === false && { namespace: own }) };
}

function parseFlags(text: string, base: ControllerFlags): ControllerFlags {
  const account = valuesOf(text, 'default-service-account', '[a-z0-9.-]*').at(-1) ?? base.defaultServiceAccount;
  const stage = valuesOf(text, 'custom-apply-stage-kinds', '(?:[\\w./-]|, *(?!-))*').at(-1);
  // Unlike the others, this flag adds to what came before.
  const gates = valuesOf(text, 'feature-gates', '(?:[\\w=]|, *(?!-))*')
    .flatMap((list) => [...list.matchAll(/(\w+)=(\w+)/g)])
    .map(([, name = '', value = '']) => [name, isTrue(value)] as const);
  return {
    noCrossNamespaceRefs: switchOf(text, 'no-cross-namespace-refs') ?? base.noCrossNamespaceRefs,
    noRemoteBases: switchOf(text, 'no-remote-bases') ?? base.noRemoteBases,
    defaultServiceAccount: account || undefined,
    // A kind of the core group may be given without its slash.
    customStage: stage?.split(/, */).map((kind) => (kind.includes('/') ? kind : `/${kind}`)),
    gates: gates.length > 0 ? Object.fromEntries(gates) : undefined,
  };
}
