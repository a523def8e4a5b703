import { valueAt, type JsonObject } from '../../core/json';
import { UNKNOWN } from '../unknown';
import type { Report } from './report';

const IDENTITY = [
  ['apiVersion', /^(?!$)[^/]*(\/[^/]*)?$/, 'an API version such as apps/v1'],
  ['kind', /^[a-z]([a-z\d-]{0,61}[a-z\d])?$/i, 'the name of a kind, such as Deployment'],
] as const;

/** Checks the fields that every Kubernetes object has, in one that is embedded in a custom resource. */
export function checkEmbedded(object: JsonObject, report: Report): void {
  for (const [name, pattern, expected] of IDENTITY) {
    const value = valueAt(object, name);
    if (value === undefined) {
      report.missing(name);
    } else if (value !== UNKNOWN && (typeof value !== 'string' || !pattern.test(value))) {
      report.path.push(name);
      report.mustBe(expected, value);
      report.path.pop();
    }
  }
  report.embeddedMetadata.push([...report.path, 'metadata']);
}
