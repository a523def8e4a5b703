import { isSkipped } from '../../../flux/stages';
import { JOB } from '../../../core/identity';
import { valueAt } from '../../../core/json';
import { warning, type Rule } from '../rule';

export const recurringJob: Rule = {
  id: 'recurring-job',
  summary: 'A Job deletes itself when it has finished, so Flux runs it again for ever.',
  *check({ objects }) {
    const field = ['spec', 'ttlSecondsAfterFinished'];
    for (const job of objects.ofKind(JOB)) {
      if ((valueAt(job.body, ...field) ?? null) === null || isSkipped(job)) continue;
      if (valueAt(job.body, 'spec', 'suspend') === true) continue;
      yield warning(
        job,
        'Kubernetes deletes the Job after its TTL, and Flux then creates it anew, so it runs again for ever.',
        {
          field,
          hint: 'Leave the TTL out, so that the finished Job stays. If it is meant to repeat, make it a CronJob.',
        },
      );
    }
  },
};
