import { UsageError } from '../core/errors';
import type { Finding } from '../core/finding';
import { CRD, isKind } from '../core/identity';
import type { KindDefinition } from '../core/kind';
import { defineRule, findingOf, warning } from '../core/rule';
import { definitionOfCrd } from '../kubernetes/crd';
import { readManifestPaths } from '../core/yaml/manifests';
import { notAManifest } from '../core/yaml/rules';

export const unusableCrd = defineRule({ id: 'unusable-crd', summary: 'A CRD from `--crds` cannot be used in full.' });

export interface LoadedCrds {
  readonly definitions: KindDefinition[];
  /** What could not be read, or could be used only in part. */
  readonly findings: Finding[];
}

/** The kinds that the CRDs in these files and folders define. Other objects there are passed over. */
export function loadCrds(paths: readonly string[]): LoadedCrds {
  const definitions: KindDefinition[] = [];
  const findings: Finding[] = [];
  for (const path of paths) {
    const read = readManifestPaths([path]);
    // A folder of CRDs may hold any other YAML too.
    const problems = read.findings.filter(({ rule }) => rule !== notAManifest.id);
    const crds = read.manifests.filter(({ id }) => isKind(id, CRD));
    if (crds.length === 0 && problems.length === 0) {
      throw new UsageError(`${path} holds no CustomResourceDefinition, so it gives no schemas.`);
    }
    for (const problem of problems) findings.push(problem);
    for (const crd of crds) {
      const { definition, warnings } = definitionOfCrd(crd.body);
      if (definition) definitions.push(definition);
      for (const { field, message } of warnings) {
        findings.push(findingOf(warning(crd, message, { field }), unusableCrd));
      }
    }
  }
  return { definitions, findings };
}
