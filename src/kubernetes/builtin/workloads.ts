import { isOpaque } from '../opaque';
import { all, atMostOne, each, fields, needs, notNegative, oneOf, text, values, withSpec, type Check } from './checks';
import type { Field } from './field';
import { templateMeta } from './metadata';
import { dnsLabel } from './names';
import { checkVolumes, commonPodSpec, podSpec } from './pod';

import { checkLabelsMatch, labelSelector, selectsItsPods } from './selectors';
import { claimSpec } from './volumes';

export const template = (...spec: Check[]): Check =>
  fields({ metadata: templateMeta, spec: all(...spec) }, needs('spec'));

function runsForever(spec: Field): void {
  const [policy, deadline] = [spec.at('restartPolicy'), spec.at('activeDeadlineSeconds')];
  if (policy.text === 'Never' || policy.text === 'OnFailure') {
    policy.invalid('must be "Always" in this kind of workload', 'Use a Job for pods that finish.');
  }
  if (deadline.isSet) deadline.refuse('cannot be set in this kind of workload');
}

const numberOrPercent = all(
  notNegative,
  text((value) =>
    /^\d+%$/.test(value) ? undefined : 'must be a number without quotes, or a percentage such as "25%"',
  ),
);
const share = all(
  numberOrPercent,
  text((value) => (value.endsWith('%') && parseInt(value) > 100 ? 'must not exceed 100%' : undefined)),
);
const isZero = ({ value }: Field): boolean => value === 0 || (typeof value === 'string' && /^0+%$/.test(value));

function makesProgress(update: Field): void {
  const unavailable = update.at('maxUnavailable');
  if (isZero(unavailable) && isZero(update.at('maxSurge'))) unavailable.refuse('cannot be 0 when maxSurge is 0 too');
}

function rollsOnlyUnless(type: string): Check {
  return (strategy) => {
    const update = strategy.at('rollingUpdate');
    if (strategy.at('type').text === type && update.isSet) update.refuse(`cannot be set when the type is ${type}`);
  };
}

function controller(checks: Readonly<Record<string, Check>>, ...whole: Check[]): Check {
  const common = {
    replicas: notNegative,
    minReadySeconds: notNegative,
    selector: labelSelector,
    template: template(podSpec, runsForever),
  };
  return withSpec(fields({ ...common, ...checks }, needs('selector', 'template'), selectsItsPods, ...whole));
}

function deadlineAllowsReadiness(spec: Field): void {
  const [deadline, ready] = [spec.at('progressDeadlineSeconds'), spec.at('minReadySeconds')];
  if (deadline.number !== undefined && deadline.number <= (ready.number ?? 0)) {
    deadline.invalid('must be greater than minReadySeconds');
  } else if (!deadline.isSet && (ready.number ?? 0) >= 600) {
    ready.invalid('must be less than progressDeadlineSeconds, which is 600 by default');
  }
}

export const deployment = controller(
  {
    revisionHistoryLimit: notNegative,
    strategy: fields(
      { rollingUpdate: fields({ maxSurge: numberOrPercent, maxUnavailable: share }, makesProgress) },
      rollsOnlyUnless('Recreate'),
    ),
  },
  deadlineAllowsReadiness,
);

export const replicaSet = controller({});

function surgesOrWaits(strategy: Field): void {
  if ((strategy.at('type').text ?? 'RollingUpdate') !== 'RollingUpdate') return;
  const update = strategy.at('rollingUpdate');
  fields({ maxSurge: share, maxUnavailable: share })(update);
  const [surge, unavailable] = [update.at('maxSurge'), update.at('maxUnavailable')];
  if (isOpaque(surge.value) || isOpaque(unavailable.value)) return;
  const surges = surge.isSet && !isZero(surge);
  if (surges && !isZero(unavailable)) surge.refuse('needs maxUnavailable to be 0 in a DaemonSet; it is 1 by default');
  if (!surges && isZero(unavailable)) unavailable.refuse('cannot be 0 when maxSurge is 0 too');
}

export const daemonSet = controller({ revisionHistoryLimit: notNegative, updateStrategy: surgesOrWaits });

export const statefulSet = controller(
  {
    serviceName: text(dnsLabel),
    template: template(commonPodSpec, runsForever),
    volumeClaimTemplates: each(withSpec(claimSpec)),
    ordinals: fields({ start: notNegative }),
    persistentVolumeClaimRetentionPolicy: values(oneOf('Retain', 'Delete')),
    updateStrategy: fields({ rollingUpdate: fields({ partition: notNegative }) }, rollsOnlyUnless('OnDelete')),
  },
  (spec) => {
    const claims = spec.at('volumeClaimTemplates').items();
    const names = claims.flatMap((claim) => claim.at('metadata').at('name').text ?? []);
    checkVolumes(spec.at('template').at('spec'), names);
  },
);

export const replicationController = withSpec(
  fields({ replicas: notNegative, template: template(podSpec, runsForever) }, needs('template'), (spec) =>
    checkLabelsMatch(spec.at('selector'), spec.at('template').at('metadata').at('labels')),
  ),
);

export const pod = withSpec(podSpec);

export const podTemplate = fields({ template: template(podSpec) }, needs('template'));

export const disruptionBudget = fields({
  spec: fields(
    { minAvailable: share, maxUnavailable: share, selector: labelSelector },
    atMostOne('minAvailable', 'maxUnavailable'),
  ),
});
