import { isSubstitutionDisabled, substituteObject, type Site } from '../../../flux/substitution-object';
import { variablesOf, type Variables } from '../../../flux/substitution-variables';
import { SUBSTITUTE_KEY } from '../../../flux/substitution';
import type { ClusterModel, LayerModel } from '../../../core/fleet';
import { SECRET, isKind } from '../../../core/identity';
import type { Manifest } from '../../../core/manifest';

/** A string that Flux substitutes in, with its surroundings. */
export interface Substitution extends Site {
  readonly object: Manifest;
  readonly layer: LayerModel;
  readonly variables: Variables;
}

export interface Analysis {
  readonly variables: Map<LayerModel, Variables>;
  readonly substitutions: Substitution[];
}

/** The variables of each layer, and each string that they are substituted in. Several rules share the one pass. */
export function analyse(cluster: ClusterModel): Analysis {
  const analysis: Analysis = { variables: new Map(), substitutions: [] };
  for (const layer of cluster.layers) {
    const variables = variablesOf(layer.kustomization, (id) => cluster.objects.get(id));
    analysis.variables.set(layer, variables);
    for (const object of variables.runs === 'no' ? [] : layer.objects) {
      const { body } = object.written ?? object;
      if (isSubstitutionDisabled(body)) continue;
      for (const site of substituteObject(body, variables).sites) {
        analysis.substitutions.push({ ...site, object, layer, variables });
      }
    }
  }
  return analysis;
}

/** Whether a message may quote the string. What looks like a variable in a Secret may be part of a password. */
export function isQuotable({ object, field }: Pick<Substitution, 'object' | 'field'>): boolean {
  return !isKind(object.id, SECRET) || field[0] === 'metadata';
}

export function describeVariables(names: readonly string[], place: Pick<Substitution, 'object' | 'field'>): string {
  if (!isQuotable(place)) return 'a `${…}` in this value';
  const shown = [...new Set(names)].map((name) => `\${${name}}`);
  return `${shown.slice(0, 5).join(', ')}${shown.length > 5 ? ' and more' : ''}`;
}

/** How to keep Flux's hands off a text. */
export function escapeHint({ declared }: Manifest): string {
  const escape = declared ? 'wrap the text in literal(), give its YamlFile `substitute: false`' : 'double each `$`';
  const mark = declared ? ' If it is, wrap it in placeholder().' : '';
  return `If it is not meant for Flux, ${escape}, or annotate the object with \`${SUBSTITUTE_KEY}: disabled\`.${mark}`;
}
