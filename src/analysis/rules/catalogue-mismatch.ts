import type { Finding } from '../../core/finding';
import type { ClusterModel } from '../../core/fleet';
import { formatField, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { ObjectSet, groupBy } from '../../core/object-set';
import { defineRule, findingsOf, isWaived, warning } from '../../core/rule';
import { Catalog } from '../../kubernetes/catalog';
import { schemaOfJsonSchema } from '../../kubernetes/json-schema';
import { schemaFileOf, type Schemas } from '../../repository/schema-catalogue';
import { runRules } from './run';
import { failedRule } from './validation/failed-rule';
import { invalidValue } from './validation/invalid-value';
import { missingField } from './validation/missing-field';
import { unknownField } from './validation/unknown-field';
import { unknownKind } from './validation/unknown-kind';

export const catalogueMismatch = defineRule({
  id: 'catalogue-mismatch',
  summary: 'An object does not fit its schema in the catalogue of `--schemas`, which may be stale.',
});

const STALE = "The schema is a catalogue's, which may be older or newer than the cluster's CRD.";

/** The objects that a finding says have no schema. */
function uncheckedBy({ rule, severity, object, cluster = '' }: Finding, clusters: readonly ClusterModel[]): Manifest[] {
  if (rule !== unknownKind.id || severity !== 'warning' || !object) return [];
  return [...(clusters.find(({ name }) => name === cluster)?.objects.ofKind(object) ?? [])];
}

/** What to look up in a catalogue. It is asked only for the kinds that nothing else defines. */
export function wantedSchemas(findings: readonly Finding[], clusters: readonly ClusterModel[]): string[] {
  const objects = findings.flatMap((finding) => uncheckedBy(finding, clusters));
  return [...new Set(objects.flatMap((object) => schemaFileOf(object) ?? []))].sort();
}

function check(objects: readonly [Manifest, ...Manifest[]], document: JsonObject, cluster: ClusterModel): Finding[] {
  const [{ id, version: name }] = objects;
  const defects: string[] = [];
  const schema = schemaOfJsonSchema(document, (field, message) =>
    defects.push(`${formatField(field) || 'its top'}. ${message}`),
  );
  const unusable = defects
    .slice(0, 1)
    .map((defect) => warning(objects[0], `Its schema in the catalogue is faulty at ${defect}`));
  // A catalogue gives neither the plural nor the scope, so its kinds take no part in the proof.
  const versions = [{ name, statusSubresource: true, schema: () => schema }];
  const catalog = new Catalog([{ group: id.group, kind: id.kind, plural: '', scope: 'Namespaced', versions }]);
  const judged = new ObjectSet(objects.filter((object) => !isWaived({ object }, catalogueMismatch)));
  const mismatches = runRules(
    [unknownField, missingField, invalidValue, failedRule],
    { ...cluster, objects: judged },
    { catalog },
  )
    .filter(({ field = '' }) => !/^metadata\b/.test(field))
    .map((finding): Finding => ({
      ...finding,
      rule: catalogueMismatch.id,
      severity: 'warning',
      hint: finding.hint ? `${finding.hint}\n${STALE}` : STALE,
    }));
  return [...findingsOf(unusable, catalogueMismatch, cluster.name), ...mismatches];
}

/** The findings, with what the schemas say of a kind in place of the one that says it has none. */
export function withSchemas(
  findings: readonly Finding[],
  clusters: readonly ClusterModel[],
  schemas: Schemas,
): Finding[] {
  return findings.flatMap((finding) => {
    const objects = schemas.size === 0 ? [] : uncheckedBy(finding, clusters);
    if (objects.length === 0) return finding;
    const cluster = clusters.find(({ name }) => name === (finding.cluster ?? ''))!;
    const byFile = [...groupBy(objects, (object) => schemaFileOf(object) ?? '')];
    const mismatches = byFile.flatMap(([file, same]) =>
      schemas.has(file) ? check(same, schemas.get(file)!, cluster) : [],
    );
    return byFile.every(([file]) => schemas.has(file)) ? mismatches : [finding, ...mismatches];
  });
}
