import { all, each, exactlyOne, fields, needs, notNegative, text, uniqueItems, withSpec } from './checks';
import type { Field } from './field';
import { domainPath, shorterThan } from './names';
import { podSpec } from './pod';
import { cronSchedule, timeZone } from './schedule';
import { checkLabelsMatch } from './selectors';
import { template } from './workloads';

function finishes(spec: Field): void {
  const policy = spec.at('restartPolicy');
  if (policy.isEmpty) policy.missing('in a Job', 'Set it to "Never" or "OnFailure".');
  else if (policy.text === 'Always') policy.invalid('must be "Never" or "OnFailure" in a Job');
}

const failureRule = fields(
  { onExitCodes: fields({ values: uniqueItems }, needs('values')) },
  exactlyOne('onExitCodes', 'onPodConditions'),
);

function jobSettingsAgree(spec: Field): void {
  const policy = spec.at('template').at('spec').at('restartPolicy');
  if (spec.at('podFailurePolicy').isSet && policy.text === 'OnFailure') {
    policy.invalid('must be "Never" when there is a podFailurePolicy');
  }
  if (spec.at('completionMode').text === 'Indexed' && spec.at('parallelism').isSet && !spec.at('completions').isSet) {
    spec.at('completions').missing('when completionMode is Indexed');
  }
}

const jobSpec = fields(
  {
    parallelism: notNegative,
    completions: notNegative,
    backoffLimit: notNegative,
    activeDeadlineSeconds: notNegative,
    ttlSecondsAfterFinished: notNegative,
    podFailurePolicy: fields({ rules: each(failureRule) }),
    managedBy: text(domainPath),
    template: template(podSpec, finishes),
  },
  needs('template'),
  jobSettingsAgree,
);

const jobName = text(shorterThan(64, 'it becomes a label of the pods'));

export const job = withSpec(jobSpec, (root) => {
  const spec = root.at('spec');
  if (!spec.at('manualSelector').value) jobName(root.at('metadata').at('name'));
  if (spec.at('manualSelector').value === true) {
    needs('selector')(spec);
    checkLabelsMatch(spec.at('selector').at('matchLabels'), spec.at('template').at('metadata').at('labels'));
  }
});

export const cronJob = fields(
  {
    metadata: fields({ name: text(shorterThan(53, 'the names of its Jobs add 11 more')) }),
    spec: fields(
      {
        schedule: text(cronSchedule),
        timeZone,
        startingDeadlineSeconds: notNegative,
        successfulJobsHistoryLimit: notNegative,
        failedJobsHistoryLimit: notNegative,
        jobTemplate: withSpec(
          all(jobSpec, fields({ selector: (field) => field.refuse('cannot be set: each Job gets its own') })),
        ),
      },
      needs('schedule', 'jobTemplate'),
    ),
  },
  needs('spec'),
);
