import * as path from 'node:path';
import { toPosix } from '../../../core/system/paths';
import type { ClusterAccess } from './cluster';
import type { DownloadLimits } from './download';

export interface SourceContext extends ClusterAccess, DownloadLimits {
  /** The folder that a relative source starts from. */
  readonly base: string;
  /** The folder of `cdk8s.yaml`. */
  readonly project: string;
}

/** A path as `cdk8s.yaml` lists it. The leading dot tells a folder called `flux` from the keyword. */
export function entryOfPath(file: string, project: string): string {
  const relative = toPosix(path.relative(project, file));
  return /^\.\.(?:\/|$)/.test(relative) || path.isAbsolute(relative) ? relative : `./${relative}`;
}
