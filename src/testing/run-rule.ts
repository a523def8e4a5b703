import type { FluxApp } from '../cdk/constructs/flux-app';
import { FluxcdkError } from '../core/errors';
import { hasErrors, type Finding } from '../core/finding';
import { looseObjects, type ClusterModel } from '../core/fleet';
import { formatFindings } from '../core/report/findings';
import type { Rule } from '../analysis/rules/rule';
import { analyze } from '../analysis/analyze';
import { readManifests } from '../core/yaml/manifests';

/** What one rule alone finds in an app, or in the objects of a YAML text. Waivers count; `cdk8s.yaml` does not. */
export function runRule(rule: Rule, input: FluxApp | string): Finding[] {
  return analyze(typeof input === 'string' ? [objectsIn(input)] : clustersOf(input), {}, [rule]).findings;
}

function objectsIn(yaml: string): ClusterModel {
  const { manifests, findings } = readManifests(yaml, 'input.yaml');
  if (hasErrors(findings)) throw new FluxcdkError(`The YAML cannot be read:\n${formatFindings(findings)}`);
  return looseObjects(manifests);
}

function clustersOf(app: FluxApp): ClusterModel[] {
  const { clusters, streams } = app.preview();
  return [
    ...clusters,
    ...streams.flatMap(({ cluster, objects }) => (cluster === undefined ? looseObjects(objects) : [])),
  ];
}
