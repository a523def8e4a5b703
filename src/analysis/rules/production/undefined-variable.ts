import { flagsFor, substitutesStrictly } from '../../../flux/flags';
import { KUSTOMIZATION } from '../../../flux/kinds';
import { variablesUsed } from '../../../flux/substitution';
import { ownNames } from '../../../flux/substitution-intent';
import { isSubstitutionDisabled, mapTemplates } from '../../../flux/substitution-object';
import { isDefault } from '../../../flux/substitution-parse';
import type { ClusterModel } from '../../../core/fleet';
import { formatField, type FieldPath } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { groupBy } from '../../../core/object-set';
import { didYouMean, suggest } from '../../../kubernetes/suggest';
import { error, warning, type Problem, type Rule } from '../rule';
import { isSpecInDoubt, mayGainVariables } from './doubts';
import { analyse, describeVariables, escapeHint, isQuotable, type Analysis, type Substitution } from './substitutions';

export const undefinedVariable: Rule = {
  id: 'undefined-variable',
  summary: 'A `${…}` names no variable of its layer, so Flux blanks it, puts its default there or leaves it unfilled.',
  *check(cluster, { shared }) {
    const reported = new Set<string>();
    for (const substitution of shared(analyse).substitutions) {
      const problem = blanked(substitution, cluster);
      if (!problem) continue;
      reported.add(placeOf(substitution.object, substitution.field));
      yield problem;
    }
    yield* unmarked(shared(analyse), reported);
    yield* unfilled(cluster, shared(analyse));
    yield* misnamed(cluster, shared(analyse));
  },
};

const placeOf = ({ key }: Manifest, field: FieldPath): string => `${key} ${formatField(field)}`;

const FAILS = "This cluster's Flux substitutes strictly, so the whole layer fails.";

function outcomeOn(cluster: ClusterModel): string {
  const isTurnedOff = flagsFor(cluster, KUSTOMIZATION).gates?.StrictPostBuildSubstitutions === false;
  return isTurnedOff ? 'Flux puts nothing in its place.' : 'Flux 2.8 puts nothing in its place, and Flux 2.9 fails.';
}

function blanked(substitution: Substitution, cluster: ClusterModel): Problem | undefined {
  const { object, field, text, variables, layer } = substitution;
  const { defined, inherited, open } = variables;
  const missing = substitution.expressions.filter(({ name }) => !defined.has(name) && !inherited.has(name));
  if (missing.length === 0) return undefined;
  const empty = open ? [] : missing.filter(({ operator }) => !isDefault(operator)).map(({ name }) => name);
  if (empty.length === 0) {
    const own = object.declared ? [] : missing.map(({ name }) => name).filter(ownNames(text));
    const message = `Flux replaces ${describeVariables(own, substitution)} before the script or dashboard that it seems to belong to can see it.`;
    return own.length > 0 ? warning(object, message, { field, hint: escapeHint(object) }) : undefined;
  }
  // In hand-written YAML an empty value may be just what is wanted.
  const isStrict = substitutesStrictly(cluster);
  // Flux's own CRDs explain the syntax by example, and nothing reads a schema's prose.
  if (!isStrict && !object.declared && field.includes('openAPIV3Schema') && field.at(-1) === 'description')
    return undefined;
  const isSeen = (object.declared && layer.kustomization.variables !== undefined) || !isSpecInDoubt(cluster, layer);
  const isCertain = (object.declared || (isStrict && !mayGainVariables(cluster))) && isSeen;
  const advice =
    (isQuotable(substitution) ? didYouMean(empty[0] ?? '', defined.keys()) : undefined) ??
    `Declare it, or give it a default: ${object.declared ? "placeholder('${NAME:=default}')" : '`${NAME:=default}`'}.`;
  const message = `The layer does not define ${describeVariables(empty, substitution)}. ${isStrict ? FAILS : outcomeOn(cluster)}`;
  return (isCertain ? error : warning)(object, message, { field, hint: `${advice} ${escapeHint(object)}` });
}

/** As `VOLUME_SIZE` and `CLAIM_SIZE`, or a slip of the finger. */
const isAlike = (a: string, b: string): boolean =>
  a.replace(/.*_/, '_') === b.replace(/.*_/, '_') || suggest(a, [b], 2) !== undefined;

/** A variable that takes its default, while the layer sets one of a like name that nothing uses. */
function* misnamed(cluster: ClusterModel, { substitutions }: Analysis): Iterable<Problem> {
  for (const [layer, sites] of groupBy(substitutions, (site) => site.layer)) {
    const { defined, open } = sites[0].variables;
    if (open || cluster.unseen.some((part) => part.layer === layer.name && !part.cause.startsWith('chart'))) continue;
    const uses = sites.flatMap((site) => site.expressions.map((expression) => ({ site, ...expression })));
    const defaulted = uses.filter(
      ({ site, name, operator }) => isDefault(operator) && !defined.has(name) && isQuotable(site),
    );
    for (const [idle, { source, field }] of defaulted.length > 0 ? defined : []) {
      // A ConfigMap serves many layers.
      if (source !== layer.kustomization || uses.some(({ name }) => name === idle)) continue;
      const meant = defaulted.find(({ name }) => isAlike(name, idle))?.name;
      const message = `Nothing in its layer uses the variable ${idle}, while \${${meant}} is not set and takes its default.`;
      if (meant)
        yield warning(source, message, {
          field,
          hint: `If that was meant, rename it to ${meant}. Otherwise remove it.`,
        });
    }
  }
}

/** What an app neither declared nor marked, and Flux would replace all the same. */
function* unmarked({ variables: layers }: Analysis, reported: ReadonlySet<string>): Iterable<Problem> {
  const ofKustomization = new Map([...layers].map(([{ kustomization }, variables]) => [kustomization.key, variables]));
  for (const [layer, variables] of layers) {
    for (const object of layer.objects) {
      if (!object.unmarked) continue;
      // A Kustomization's patches see its own variables too.
      const isDefined = (name: string): boolean =>
        [variables, ofKustomization.get(object.key)].some(
          (each) => each?.defined.has(name) || each?.inherited.has(name),
        );
      const missing = object.unmarked.flatMap(({ field, name }) => (!name || isDefined(name) ? [] : { field, name }));
      for (const [place, uses] of groupBy(missing, ({ field }) => placeOf(object, field))) {
        if (reported.has(place)) continue;
        const [{ field }] = uses;
        const subject = describeVariables(
          uses.map(({ name }) => name),
          { object, field },
        );
        const message = `The layer substitutes variables, so Flux would replace ${subject}, which the app does not declare.`;
        yield error(object, message, { field, hint: escapeHint(object) });
      }
    }
  }
}

/** Another layer's variable, in a layer that has none: a Kustomization inherits nothing from its parent. */
function* unfilled(cluster: ClusterModel, analysis: Analysis): Iterable<Problem> {
  const layers = [...analysis.variables];
  const known = new Set(layers.flatMap(([, variables]) => [...variables.defined.keys()]));
  if (known.size === 0 || mayGainVariables(cluster)) return;
  const parents = new Set(cluster.layers.map(({ kustomization }) => kustomization.key));
  for (const [layer, { runs, inherited }] of layers) {
    if (runs !== 'no' || isSpecInDoubt(cluster, layer)) continue;
    for (const object of layer.objects) {
      // A child Kustomization's patches are substituted by that child.
      if (parents.has(object.key) || isSubstitutionDisabled(object.body)) continue;
      const problems: Problem[] = [];
      mapTemplates(object.body, (text, _, field) => {
        const isScript = text.includes('\n') || field.includes('command') || field.includes('args');
        const name = isScript ? undefined : variablesUsed(text).find((used) => known.has(used) && !inherited.has(used));
        const message = `\${${name}} stays as it is: it is a variable of another layer, and this one has none.`;
        const hint = "Add it to `spec.postBuild` of this layer's Kustomization.";
        if (name) problems.push(warning(object, message, { field, hint }));
        return text;
      });
      yield* problems;
    }
  }
}
