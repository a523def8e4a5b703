import type { Manifest } from '../core/manifest';
import type { Surroundings } from '../flux/operator/inputs';
import type { Build } from './build';
import { buildFailure, originOfField } from './problems';

/** What a ResourceSet applies, in the form that a Kustomization's folder has. */
export function buildResourceSet(set: Manifest, around: Surroundings): Build {
  const { expandResourceSet } = require('../flux/operator/expand') as typeof import('../flux/operator/expand');
  const expansion = expandResourceSet(set, around);
  const build = { objects: [], isAsWritten: false, findings: [], blanks: [] };
  if ('objects' in expansion) return { ...build, ...expansion };

  const { fault, message, field } = expansion;
  const origin = originOfField(set.origin, field);
  if (fault === 'inexact') {
    const description = `What ${set.key} makes is not known: it takes ${message}.`;
    return { ...build, blanks: [{ cause: 'generated', description, subject: set.key, origin }] };
  }
  return {
    ...build,
    findings: [buildFailure(origin, `${message}\nSo Flux Operator applies nothing of the set.`)],
    blanks: [{ cause: 'build-failed', description: 'Its templates fail.', origin }],
  };
}
