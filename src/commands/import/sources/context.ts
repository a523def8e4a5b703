import * as path from 'node:path';
import { toPosix } from '../../../core/system/paths';
import type { ConnectionOptions } from '../../../kubernetes/client/options';
import type { DownloadLimits } from '../../../core/system/download';
import type { Pin } from '../../../repository/charts/lock';
import type { ImportedChart } from '../helm/chart-module';
import type { FoundKinds } from './crds';

export interface SourceContext extends ConnectionOptions, DownloadLimits {
  /** The folder that a relative source starts from. */
  readonly base: string;
  /** The folder of `cdk8s.yaml`. */
  readonly project: string;
  /** Where `fluxcdk.lock` is or would be. */
  readonly lockFile: string;
  /** What it holds. */
  lock(): readonly Pin[];
}

export interface ReadSource extends FoundKinds {
  readonly chart?: ImportedChart;
  readonly pin?: Pin;
  /** How `cdk8s.yaml` would list it. There is no entry for what cannot be read again, or may hold a credential. */
  readonly entry?: string;
}

/** A path as `cdk8s.yaml` lists it. The leading dot tells a folder called `flux` from the keyword. */
export function entryOfPath(file: string, project: string): string {
  const relative = toPosix(path.relative(project, file));
  return /^\.\.(?:\/|$)/.test(relative) || path.isAbsolute(relative) ? relative : `./${relative}`;
}
