import { UsageError } from '../../core/errors';
import { catalogFor } from '../../kubernetes/catalog';
import { Deadline } from '../../kubernetes/client/deadline';
import { readFluxObjects } from './flux-objects';
import { kubectlFor } from '../../kubernetes/client/kubectl';
import type { ConnectionOptions } from '../../kubernetes/client/options';
import type { StatusResult } from './status-result';
import { statusTree } from './status-tree';

export interface StatusOptions extends ConnectionOptions {
  /** @default - all namespaces */
  readonly namespace?: string;
}

export async function status(options: StatusOptions = {}): Promise<StatusResult> {
  const { namespace, signal } = options;
  if (namespace !== undefined && !/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/.test(namespace)) {
    throw new UsageError(`${JSON.stringify(namespace)} is not the name of a namespace.`);
  }
  const deadline = new Deadline(options.timeout ?? '1m', signal);
  try {
    const kubectl = await kubectlFor(options, deadline);
    const { objects: live, kinds, hidden } = await readFluxObjects(kubectl, namespace);
    const { objects, rootCauses } = statusTree(live, { kinds, namespace }, catalogFor([]));
    const isBlind = hidden.length > 0 && kinds.length === 0;
    const ready = !isBlind && objects.every(({ state }) => state === 'ready');
    return { context: kubectl.context, ready, rootCauses, objects, kinds, hidden };
  } catch (error) {
    throw signal?.aborted ? (signal.reason ?? error) : error;
  } finally {
    deadline.close();
  }
}
