import * as fs from 'node:fs';
import type { Finding } from '../core/finding';
import type { NotChecked } from '../core/fleet';
import type { WritePlan } from './write';
import type { ClusterPins, RelockOptions } from '../repository/charts/relock';

// How `fluxcdk synth` talks to the app that it runs: a request in the environment, and a line of JSON back for each
// app that synthesizes. The app's own standard output is no use for that, since anything may print there.

export const REQUEST_VARIABLE = 'FLUXCDK_REQUEST';

export interface SynthOptions {
  /**
   * Where the search for `cdk8s.yaml` starts.
   * @default the working directory
   */
  readonly cwd?: string;
  /**
   * `check` gives the changes that a write would make, and `print` the streams. Neither writes anything.
   * @default 'write'
   */
  readonly mode?: 'write' | 'check' | 'print';
  /**
   * The one cluster to check and write. The files of the others, and their part of the state, stay as they are.
   * @default all clusters, and the charts outside them
   */
  readonly cluster?: string;
  /**
   * Writes the initial value of each marked image, rather than the one that Flux has committed.
   * @default false
   */
  readonly resetImages?: boolean;
  /**
   * Replaces and deletes generated files even if they were changed by hand. Flux's images are still kept.
   * @default false
   */
  readonly overwrite?: boolean;
}

/** @internal */
export interface SynthRequest extends Omit<SynthOptions, 'cwd'> {
  readonly mode: NonNullable<SynthOptions['mode']>;
  readonly outdir: string;
  /** Asks only for what the clusters need of their lock. */
  readonly lock?: RelockOptions;
  /** A file of locks to try, as pairs of path and text. Synth then writes nothing, and replies with what it would. */
  readonly trial?: string;
  /** The file that replies are added to. */
  readonly replies: string;
}

export interface FileChange {
  /** Relative to the working directory when it is below it. */
  readonly path: string;
  readonly change: 'added' | 'changed' | 'removed';
  /** The changed lines, when only checking. A file that holds a Secret has none. */
  readonly patch?: string;
}

export interface SynthResult {
  /** With an error among them, nothing was written. */
  readonly findings: readonly Finding[];
  /** What could not be read, and so may hold faults or losses that the findings do not show. */
  readonly notChecked: readonly NotChecked[];
  readonly changes: readonly FileChange[];
  /** When printing: each cluster's stream, and one with no cluster for the other charts. */
  readonly streams: readonly { readonly cluster?: string; readonly text: string }[];
}

/** @internal */
export interface SynthReply extends SynthResult {
  /** The absolute paths of the files that belong in the output folder. */
  readonly outputs: readonly string[];
  /** The absolute paths of all that synth writes or owns, which a watcher has to pass over. */
  readonly owned: readonly string[];
  readonly locks?: readonly ClusterPins[];
  readonly plans?: readonly WritePlan[];
  /** The names of all clusters that the app declares. */
  readonly clusters: readonly string[];
}

/** @internal */
export function currentRequest(): SynthRequest | undefined {
  const text = process.env[REQUEST_VARIABLE];
  return text ? (JSON.parse(text) as SynthRequest) : undefined;
}

/** @internal */
export function sendReply(request: SynthRequest, reply: SynthReply): void {
  fs.appendFileSync(request.replies, `${JSON.stringify(reply)}\n`);
}
