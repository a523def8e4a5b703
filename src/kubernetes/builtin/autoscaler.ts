import { isOpaque } from '../opaque';
import {
  all,
  atMostOne,
  between,
  each,
  exactlyOne,
  fields,
  needs,
  notNegative,
  oneOf,
  positive,
  text,
  withSpec,
} from './checks';
import type { Field } from './field';
import { pathSegment } from './names';

const METRIC_SOURCES = ['resource', 'containerResource', 'pods', 'object', 'external'];

function metricHasSource(metric: Field): void {
  const type = metric.at('type').text;
  const source = METRIC_SOURCES.find((name) => name.toLowerCase() === type?.toLowerCase());
  if (source && !metric.at(source).isSet) metric.at(source).missing(`when the type is ${type}`);
}

function replicaRange(spec: Field): void {
  const [least, most] = [spec.at('minReplicas').number, spec.at('maxReplicas')];
  if (least && most.number && most.number < least) most.invalid('must not be less than minReplicas');
}

function targetHasGroup(target: Field): void {
  const [apiVersion, kind] = [target.at('apiVersion'), target.at('kind').text];
  if (kind === undefined || kind === 'ReplicationController' || isOpaque(kind)) return;
  if (apiVersion.isEmpty) apiVersion.missing();
  else if (apiVersion.text?.split('/').length !== 2)
    apiVersion.invalid('must have a group and a version, such as apps/v1');
}

const target = fields({ type: oneOf('Utilization', 'Value', 'AverageValue'), averageUtilization: positive });
const resourceMetric = fields({ target: all(target, fields({}, exactlyOne('averageUtilization', 'averageValue'))) });
const otherMetric = fields({ target });

const metric = fields(
  {
    type: oneOf('Resource', 'ContainerResource', 'Pods', 'Object', 'External'),
    resource: resourceMetric,
    containerResource: resourceMetric,
    pods: otherMetric,
    object: otherMetric,
    external: otherMetric,
  },
  needs('type'),
  metricHasSource,
  atMostOne(...METRIC_SOURCES),
);

const scaling = fields({
  stabilizationWindowSeconds: between(0, 3600),
  selectPolicy: oneOf('Max', 'Min', 'Disabled'),
  policies: each(fields({ type: oneOf('Pods', 'Percent'), value: positive, periodSeconds: between(1, 1800) })),
});

export const autoscaler = withSpec(
  fields(
    {
      scaleTargetRef: fields(
        { kind: text(pathSegment), name: text(pathSegment) },
        needs('kind', 'name'),
        targetHasGroup,
      ),
      // A server with scaling to zero turned on takes 0.
      minReplicas: notNegative,
      maxReplicas: positive,
      metrics: each(metric),
      behavior: fields({ scaleUp: scaling, scaleDown: scaling }),
    },
    needs('scaleTargetRef', 'maxReplicas'),
    replicaRange,
  ),
);
