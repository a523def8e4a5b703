import { hideCredentials } from '../../core/credentials';
import { FluxcdkError } from '../../core/errors';
import { valueAt } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import type { ApplyProgress } from './apply-result';
import { Interrupted } from '../../kubernetes/client/deadline';
import type { Answer, ObjectClient } from './objects';
import { readinessOf, type Readiness } from '../../flux/readiness';
import { listCauses, type Task } from './task';

function readinessIn(answer: Answer): Readiness {
  if (answer.failure) {
    const { nature, message } = answer.failure;
    return { state: nature === 'permanent' ? 'stalled' : 'progressing', message: `It cannot be read: ${message}` };
  }
  if (!answer.live) return { state: 'stalled', message: 'It was deleted before it was seen to be ready' };
  const readiness = readinessOf(answer.live);
  const isFrozen = readiness.state !== 'ready' && valueAt(answer.live, 'spec', 'suspend') === true;
  if (isFrozen) return { state: 'stalled', message: 'It is suspended, so it will not become ready' };
  return { ...readiness, ...(readiness.message && { message: hideCredentials(readiness.message) }) };
}

function describe({ object, change }: Task): string {
  const { reason, message = 'the server did not answer' } = change?.readiness ?? {};
  return `${object.key}: ${reason ? `${reason}: ` : ''}${message}`;
}

/** Polls applied objects until all are ready, and records each one's readiness in its change. It ends at once on a stall. */
export async function waitUntilReady(
  tasks: readonly Task[],
  client: ObjectClient,
  report: (progress: ApplyProgress) => void,
): Promise<void> {
  const pending = new Map<Manifest, Task>();
  for (const task of tasks) if (task.change?.readiness?.state !== 'ready') pending.set(task.object, task);
  try {
    for (let attempt = 0; ; attempt++) {
      await client.read([...pending.keys()], (object, answer) => {
        const [task, readiness] = [pending.get(object)!, readinessIn(answer)];
        task.change &&= { ...task.change, readiness };
        if (readiness.state === 'ready') pending.delete(object);
      });
      const [first] = pending.values();
      if (!first) return;
      const stalled = [...pending.values()].filter(({ change }) => change?.readiness?.state === 'stalled');
      if (stalled.length > 0) throw new FluxcdkError(`This will not become ready:${listCauses(stalled.map(describe))}`);
      report({ type: 'waiting', message: describe(first) });
      await client.kubectl.deadline.pause(attempt);
    }
  } catch (error) {
    if (!(error instanceof Interrupted)) throw error;
    throw new Interrupted(`${error.message} waiting for readiness.${listCauses([...pending.values()].map(describe))}`);
  }
}
