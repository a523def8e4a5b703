import type { FluxApp } from '../cdk/constructs/flux-app';
import { FluxcdkError } from '../core/errors';
import { hasErrors, type Finding } from '../core/finding';
import { looseObjects, type ClusterModel } from '../core/fleet';
import { formatFindings } from '../core/report/findings';
import type { Rule } from '../analysis/rules/rule';
import { runRules } from '../analysis/rules/run';
import { catalogFor } from '../kubernetes/catalog';
import { readManifests } from '../core/yaml/manifests';

/** What one rule alone finds in an app, or in the objects of a YAML text. Waivers count; `cdk8s.yaml` does not. */
export function runRule(rule: Rule, input: FluxApp | string): Finding[] {
  if (typeof input !== 'string') return findingsInApp(rule, input);
  const { manifests, findings } = readManifests(input, 'input.yaml');
  if (hasErrors(findings)) throw new FluxcdkError(`The YAML cannot be read:\n${formatFindings(findings)}`);
  return findingsIn(rule, looseObjects(manifests));
}

function findingsInApp(rule: Rule, app: FluxApp): Finding[] {
  const { clusters, streams } = app.preview();
  const charts = streams.filter(({ cluster }) => cluster === undefined).map(({ objects }) => looseObjects(objects));
  return [...clusters, ...charts].flatMap((cluster) => findingsIn(rule, cluster));
}

function findingsIn(rule: Rule, cluster: ClusterModel): Finding[] {
  return runRules([rule], cluster, { catalog: catalogFor(cluster.objects) });
}
