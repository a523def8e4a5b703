import { codeOf } from '../../core/errors';
import { temporaryFolder, writeFiles, type TemporaryFolder } from '../../core/system/write';
import { helmActions } from '../../flux/go-template';
import { servedApis } from '../../kubernetes/releases';
import type { Steps } from '../steps';
import type { LoadedChart } from './load';
import { failure } from './rendered';
import { isTemplate } from './templates';

// helm reads a copy of each chart, which is changed where helm would answer otherwise here than in a cluster, or
// otherwise each time.

export interface CopyOptions {
  readonly kubeVersion: string;
  /** Its clock is ahead, since two renders within a second would agree on the time. */
  readonly isLater: boolean;
  /** What a `required` value becomes if it is missing. */
  readonly standIn?: string;
}

/** Offline, helm claims every version that Kubernetes ever had, such as policy/v1beta1. */
function withoutRetiredApi(token: string, served: readonly string[]): string {
  const [, api = '', group] = /^"(([a-z\d.]+)\/v\w+)"$/.exec(token) ?? [];
  const isOwn = group === 'extensions' || served.some((each) => each.startsWith(`${group}/`));
  return isOwn && !served.includes(api) ? `"retired/${api}"` : token;
}

/**
 * What stands for each token of an action. `keys` gives any order, and the sorted one is as good as another. Two random
 * numbers may agree, but not the two ends.
 */
function changed(tokens: readonly string[], { isLater, standIn }: CopyOptions, served: readonly string[]): string[] {
  const result = [...tokens];
  /** What the command at each depth is piped through when it ends. */
  const pipes = [''];
  const pipe = (text: string): string => pipes.splice(-1, 1, text)[0] ?? '';
  for (const [at, token] of [...tokens, ')'].entries()) {
    if (token === '(') pipes.push('');
    else if (at > 0 && /^[|)]/.test(token)) result[at - 1] += token === '|' ? pipe('') : (pipes.pop() ?? '');
    else if (token === 'keys') pipe(' | sortAlpha ');
    else if (token === 'randInt') {
      result[at] = isLater ? 'max' : 'min';
      pipe(isLater ? ' | add -1 | int ' : ' | int ');
    } else if (isLater && /^now\b/.test(token)) result[at] = token.replace('now', '(dateModify "9697h1m1s" now)');
    else if (tokens[at - 1]?.endsWith('APIVersions.Has')) result[at] = withoutRetiredApi(token, served);
    else if (standIn && tokens[at - 1] === 'required' && token.startsWith('"'))
      result.splice(at - 1, 2, 'default', `"${standIn}"`);
  }
  return result;
}

function filesOf({ files, isFolder }: LoadedChart, options: CopyOptions): [string, string | Buffer][] {
  const served = servedApis(options.kubeVersion);
  const rewrite = (text: string): string => {
    let [result, from] = ['', 0];
    for (const { tokens, offsets } of helmActions(text)) {
      for (const [at, token] of changed(tokens, options, served).entries()) {
        if (token === tokens[at]) continue;
        result += text.slice(from, offsets[at]) + token;
        from = offsets[at]! + tokens[at]!.length;
      }
    }
    return result + text.slice(from);
  };
  return [...files].flatMap(([file, content]): [string, string | Buffer][] => {
    // helm would fetch what a schema refers to, so a rule checks the values instead.
    if (/^(?:charts\/[^/]+\/)*values\.schema\.json$/.test(file) || (file === '.helmignore' && !isFolder)) return [];
    const mayChange =
      isTemplate(file) && ['APIVersions', 'keys', 'now', 'randInt', 'required'].some((word) => content.includes(word));
    return [[file, mayChange ? rewrite(content.toString()) : content]];
  });
}

let users = 0;
const folders = new Map<string, TemporaryFolder>();

/** The copies last as long as some work needs one. */
export function* withCopies<Result>(steps: Steps<Result>): Steps<Result> {
  users++;
  try {
    return yield* steps;
  } finally {
    if (--users === 0) {
      for (const folder of folders.values()) folder.remove();
      folders.clear();
    }
  }
}

/** The folder of a copy, for work within `withCopies`. */
export function copyOf(chart: LoadedChart, options: CopyOptions): string {
  const isLater =
    options.isLater &&
    [...chart.files].some(([file, text]) => isTemplate(file) && (text.includes('now') || text.includes('randInt')));
  const key = [chart.digest, chart.isFolder, options.kubeVersion, isLater, options.standIn].join();
  const known = folders.get(key);
  if (known) return known.path;
  const folder = temporaryFolder('chart');
  try {
    writeFiles(folder.path, filesOf(chart, options));
  } catch (error) {
    folder.remove();
    if (!['EEXIST', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) throw error;
    throw failure('chart', `The chart ${chart.name} has a file and a folder of one name.`, { isCertain: false });
  }
  folders.set(key, folder);
  return folder.path;
}
