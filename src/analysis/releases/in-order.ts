import { type PreparedChart, type ReleaseModel } from '../../core/fleet';
import { CRD, formatApiVersion } from '../../core/identity';
import { amended, type Manifest } from '../../core/manifest';
import { uniqueBy } from '../../core/object-set';
import { waiversOf } from '../../core/waivers';
import { HELM_RELEASE } from '../../flux/kinds';
import { isSkipped } from '../../flux/stages';
import { BUNDLED_KUBERNETES, NEWEST_KUBERNETES, removedIn } from '../../kubernetes/releases';
import type { Charts } from '../../repository/charts/charts';
import type { Failed, Prepared, Rendered, Skipped } from '../../repository/charts/rendered';
import { together, type Steps } from '../../repository/steps';
import { prepare, withModels, type Project, type Subject } from '../analyze';
import { Timeline } from '../convergence/timeline';
import { ProviderIndex } from '../facts/provider-index';
import { apisNamedBy, capabilitiesIn, namesOf, textsWith, type Api } from './capabilities';
import { renderRelease } from './render-release';

export interface RenderOptions {
  /** The releases to render. The others are neither in `releases` nor in `unseen`. */
  readonly only?: (release: Manifest, chart: Prepared | Failed | Skipped) => boolean;
  /** Counts those that Flux is told to skip, since it may have installed them before. */
  readonly withSkipped?: boolean;
}

/** A release whose chart is at hand. */
interface Job {
  readonly release: Manifest;
  readonly prepared: Prepared;
  /** The APIs that its chart names. Not set if it never looks at any. */
  readonly named?: readonly Api[];
  /** The capabilities that `result` was rendered with. */
  seen?: string;
  result?: Rendered;
}

/** Each round takes one chart's CRDs to the charts that ask for them. Real chains end after two or three. */
const MAX_ROUNDS = 8;

/**
 * Renders a cluster's releases so that each sees the APIs that the proof puts before it. A chart's CRDs show only in its
 * render, so the charts that ask for APIs come last, and are rendered again only if the answer changes.
 */
export function* renderInOrder(
  given: Subject,
  charts: Charts,
  project: Project,
  { only = () => true, withSkipped }: RenderOptions = {},
): Steps<{ cluster: Subject; unrendered: Map<Manifest, Failed | Skipped> }> {
  const releases = uniqueBy(given.objects.ofKind(HELM_RELEASE), ({ key }) => key).filter(
    (each) => withSkipped || !isSkipped(each),
  );
  const unrendered = new Map<Manifest, Failed | Skipped>();
  const atHand = new Map<string, PreparedChart>();
  const jobs: Job[] = [];
  for (const [i, prepared] of (yield* charts.prepare(releases)).entries()) {
    const release = releases[i]!;
    if (prepared.status === 'prepared') atHand.set(release.key, prepared);
    if (!only(release, prepared)) continue;
    if (prepared.status !== 'prepared') unrendered.set(release, prepared);
    // Every text mentions the core group, whose name is empty.
    else jobs.push({ release, prepared, named: prepared.asksFor('') ? apisNamedBy(prepared.chart) : undefined });
  }

  let cluster: Subject = { ...given, charts: atHand };
  const goesFirst = ({ named, prepared }: Job): boolean => !named || textsWith(prepared.chart, CRD.kind).length > 0;
  const firsts = jobs.some(({ named }) => named) ? jobs.filter(goesFirst) : jobs;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const candidates = round === 0 && firsts.length > 0 ? firsts : jobs;
    const capabilitiesOf = candidates.some(({ named }) => named)
      ? capabilitiesIn(timelineOf(cluster, project))
      : undefined;
    const due = candidates.flatMap((job) => {
      const { release, prepared, named } = job;
      const capabilities = (named && capabilitiesOf?.(release.key, (api) => prepared.asksFor(api), named)) ?? {
        early: [],
        late: [],
      };
      const seen = JSON.stringify([namesOf(capabilities.early), namesOf(capabilities.late)]);
      if (seen === job.seen) return [];
      job.seen = seen;
      const render = (apis: readonly Api[]) => renderOn(given, charts, job, namesOf(apis));
      return { job, steps: renderRelease(render, capabilities, named ?? []) };
    });
    if (due.length === 0) break;
    for (const [i, result] of (yield* together(due.map(({ steps }) => steps))).entries()) {
      const { job } = due[i]!;
      job.result = result.status === 'rendered' ? { ...result, model: asPartOf(job, result.model) } : result;
    }
    const models = jobs.flatMap(({ result }) => (result?.status === 'rendered' ? result.model : []));
    cluster = withModels(cluster, new Map(models.map((model) => [model.release.key, model])));
  }
  for (const { release, result } of jobs) if (result && result.status !== 'rendered') unrendered.set(release, result);
  return { cluster, unrendered };
}

/** YAML does not say which Kubernetes it is for, so a template that asks for a newer one than the default may be right. */
function* renderOn(
  { kubernetes }: Subject,
  charts: Charts,
  { release, prepared }: Job,
  apis: string[],
): Steps<Rendered> {
  const result = (yield* charts.render([{ release, apis }]))[0]!;
  if (result.status !== 'failed' || result.stage !== 'template' || !result.isCertain) return result;
  if (kubernetes !== undefined || release.declared || textsWith(prepared.chart, 'Capabilities').length === 0)
    return result;
  const [newer] = yield* charts.render([{ release, apis, kubeVersion: NEWEST_KUBERNETES }]);
  const hint = `Nothing shows which Kubernetes gets it. It renders for one that is newer than ${BUNDLED_KUBERNETES}.`;
  return newer?.status === 'rendered' ? { ...result, isCertain: false, hint } : result;
}

function timelineOf(subject: Subject, project: Project): Timeline {
  const { cluster, catalog } = prepare(subject, project);
  return new Timeline(new ProviderIndex(cluster, catalog));
}

/** What is said of a release holds for its objects. */
function asPartOf({ release, named = [] }: Job, model: ReleaseModel): ReleaseModel {
  const waivers = waiversOf(release);
  const adopt = (object: Manifest): Manifest => {
    const { id, version, unknown = [] } = object;
    // `helm template` claims versions that Kubernetes has removed, so the real install may choose another.
    const isChosen =
      removedIn(formatApiVersion(id.group, version), id.kind) !== undefined &&
      named.some((api) => api.group === id.group && api.version === version && api.kind === '*');
    return amended(object, {
      declared: release.declared,
      waivers,
      ...(isChosen && { unknown: [...unknown, ['apiVersion']] }),
    });
  };
  const asks = model.asks?.map(({ api, leftOut }) => ({ api, leftOut: leftOut?.map(adopt) }));
  return { ...model, objects: model.objects.map(adopt), asks };
}
