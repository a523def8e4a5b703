import { isFluxGroup } from '../../../flux/api-versions';
import { arrivalsIn } from '../../../flux/arrivals';
import { remoteLayers } from '../../../flux/installation';
import { KNOWN_MINORS, describeFlux, fluxOf, isNewerThanKnown, isStated } from '../../../flux/releases';
import type { ClusterModel } from '../../../core/fleet';
import { isKind } from '../../../core/identity';
import { formatField, jsonEquals, stringAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { compareReleases } from '../../../core/version';
import { fluxKindsOf } from '../../../kubernetes/bundled';
import type { Catalog } from '../../../kubernetes/catalog';
import { BUNDLED_KUBERNETES, isNewerKubernetes, releaseWithField } from '../../../kubernetes/releases';
import { suggest } from '../../../kubernetes/suggest';
import { validateObject, type Violation } from '../../../kubernetes/validate';
import { error, warning, type Problem } from '../rule';
import { schemaAt } from './api-version';
import { isAppliedOnServer, type ObjectViolation } from './pass';

/**
 * Whether anything says which Flux gets the object. An app's Cluster runs the default unless it names another, while
 * YAML may be meant for any, and so may what is sent to another cluster.
 */
export function isFluxKnown(cluster: ClusterModel, { declared, layer }: Manifest): boolean {
  if (layer === undefined || remoteLayers(cluster.layers).has(layer)) return false;
  return isStated(fluxOf(cluster)) || (declared === true && fluxOf(cluster).from === 'default');
}

/** How to get a cluster judged by a later Flux. */
function upgradeHint(cluster: ClusterModel, object: Manifest, minor: string): string {
  if (!isFluxKnown(cluster, object)) return `Nothing shows which Flux gets it. It needs ${minor} or later.`;
  const { from } = fluxOf(cluster);
  const say = `flux: { version: '${minor}' }`;
  if (from === 'default') return `If the cluster runs Flux ${minor}, give its Cluster ${say}.`;
  return `Upgrade the cluster's Flux first${from === 'app' ? `, then give its Cluster ${say}` : ''}.`;
}

/** The first minor of Flux that takes what the violation is about. */
function firstToAccept({ object, type, field }: ObjectViolation, cluster: ClusterModel): string | undefined {
  const operation = isAppliedOnServer(object, cluster) ? 'apply' : 'create';
  const minor = KNOWN_MINORS.find((each) => {
    const definition = fluxKindsOf(each).find((kind) => isKind(kind, object.id));
    const version = definition?.versions.find(({ name }) => name === object.version);
    // A later schema may refuse the same thing by a rule, or a level further up.
    const isSame = (other: Violation): boolean =>
      (other.type === 'failed-rule' && type !== 'unknown-field') ||
      (other.type === type && other.field.every((step, index) => step === field[index]));
    return (
      definition && version && !validateObject(object.body, definition, version, object.unknown, operation).some(isSame)
    );
  });
  if (minor !== KNOWN_MINORS[0]) return minor;
  return [...arrivalsIn(object)].findLast((arrival) => jsonEquals([...arrival.field], [...field]))?.minor ?? minor;
}

/** A new release adds fields and choices, but none that is one slip away from another. */
function isSlip({ object, type, field }: ObjectViolation, catalog: Catalog): boolean {
  const [word, known] =
    type === 'unknown-field'
      ? [String(field.at(-1)), Object.keys(schemaAt(object, catalog, field.slice(0, -1))?.properties ?? {})]
      : [stringAt(object.body, ...field), (schemaAt(object, catalog, field)?.enum ?? []).map(String)];
  return word !== undefined && suggest(word, known, 1) !== undefined;
}

const lines = (...texts: (string | undefined)[]): string | undefined => texts.filter(Boolean).join('\n') || undefined;

/** A violation as an error, unless the cluster may run a release that takes it. It names the Flux that does. */
export function problemOf(violation: ObjectViolation, cluster: ClusterModel, catalog: Catalog): Problem {
  const { object, definition, type, field, message, hint } = violation;
  const plain = error(object, message, { field, hint });
  if (!definition || field[0] === 'metadata') return plain;
  const isBundled = definition.bundled !== undefined;
  const isAddition = type === 'unknown-field' || (type === 'invalid-value' && schemaAt(object, catalog, field)?.enum);
  const unknown = (runs: string, known: string, how: string): Problem =>
    warning(object, `${message} That is by the schema of ${known}, and the cluster runs ${runs}.`, {
      field,
      hint: lines(hint, `For its own schemas, run \`fluxcdk import ${how}\`.`),
    });

  if (definition.builtIn) {
    const release = isBundled && type === 'unknown-field' ? releaseWithField(field) : undefined;
    // An app's Cluster runs the default unless it names another, while YAML may be meant for any.
    if (release !== undefined && cluster.kubernetes === undefined && !object.declared) {
      const doubt = `Nothing shows which Kubernetes gets it. It may need ${release} or later, and a feature gate.`;
      return warning(object, `${message} That is by the schema of Kubernetes ${BUNDLED_KUBERNETES}.`, {
        field,
        hint: doubt,
      });
    }
    const isDoubt = isBundled && isNewerKubernetes(cluster) && isAddition && !isSlip(violation, catalog);
    return isDoubt ? unknown(`${cluster.kubernetes}`, `Kubernetes ${BUNDLED_KUBERNETES}`, 'cluster') : plain;
  }
  if (!isFluxGroup(definition.group)) return plain;

  const flux = fluxOf(cluster);
  const minor = firstToAccept(violation, cluster);
  if (minor !== undefined) {
    if (!isBundled && isStated(flux) && compareReleases(flux.releases.at(-1)!, minor) >= 0) {
      const stale = "Its CRD here is older than the cluster's Flux: update it, or import it again.";
      return error(object, `${message} Flux ${minor} takes it.`, { field, hint: stale });
    }
    const isKnown = isFluxKnown(cluster, object);
    const runs = isKnown && (isBundled || isStated(flux)) ? `, and the cluster runs ${describeFlux(flux)}` : '';
    return (isKnown || !isBundled ? error : warning)(object, `${message} Flux ${minor} takes it${runs}.`, {
      field,
      hint: upgradeHint(cluster, object, minor),
    });
  }
  if (!isBundled || isSlip(violation, catalog)) return plain;
  // Flux has also dropped required fields, patterns and rules. It has never changed the type of a field.
  const mayPass = isAddition || type !== 'invalid-value' || schemaAt(object, catalog, field)?.pattern;
  if (isNewerThanKnown(flux) && mayPass) return unknown(flux.version, `${definition.bundled}`, 'flux');
  const newer = `No Flux up to ${KNOWN_MINORS.at(-1)} has it. For a newer one, run \`fluxcdk import flux\` or pass its CRDs with --crds.`;
  return isAddition ? error(object, message, { field, hint: lines(hint, newer) }) : plain;
}

/** What the bundled schemas take and the cluster's Flux, which is older than they are, does not. */
export function* tooNewForFlux(cluster: ClusterModel, catalog: Catalog): Iterable<Problem> {
  const flux = fluxOf(cluster);
  const isBefore = (minor: string): boolean => compareReleases(flux.releases.at(-1)!, minor) < 0;
  if (!isBefore(KNOWN_MINORS[0]!)) return;
  for (const object of cluster.objects.all) {
    if (!isFluxGroup(object.id.group) || !catalog.get(object.id)?.bundled) continue;
    for (const { minor, field, value } of arrivalsIn(object)) {
      if (!isBefore(minor) || !isFluxKnown(cluster, object)) continue;
      const subject = value === undefined ? formatField(field) : `${formatField(field)}: ${value}`;
      yield error(object, `${subject} came with Flux ${minor}, and the cluster runs ${describeFlux(flux)}.`, {
        field,
        hint: upgradeHint(cluster, object, minor),
      });
    }
  }
}
