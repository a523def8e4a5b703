import { codeOf } from '../../core/errors';
import { temporaryFolder, writeFiles, type TemporaryFolder } from '../../core/system/write';
import { servedApis } from '../../kubernetes/releases';
import type { Steps } from '../steps';
import type { LoadedChart } from './load';
import { failure } from './rendered';
import { STRING, isTemplate } from './templates';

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
function withoutRetiredApis(action: string, served: readonly string[]): string {
  const isOwn = (group: string): boolean => group === 'extensions' || served.some((api) => api.startsWith(`${group}/`));
  return action.replace(/(?<=APIVersions\.Has\s+")([a-z\d.]+)\/v\w+(?=")/g, (api, group: string) =>
    isOwn(group) && !served.includes(api) ? `retired/${api}` : api,
  );
}

/** A comment or an action, which a `}}` within a string does not end. */
const ACTION = new RegExp(`\\{\\{-?\\s*/\\*.*?\\*/|\\{\\{(?:${STRING.source}|'"'|[^"\`])*?\\}\\}`, 'gs');
const TOKEN = new RegExp(`${STRING.source}|(?<![\\w.$])(?:keys|now|randInt)\\b|[()|]|\\s*-?\\}\\}$`, 'g');

/** `keys` gives any order, and the sorted one is as good as another. Two random numbers may agree, but not the two ends. */
function steadied(action: string, isLater: boolean): string {
  let depth = 0;
  /** What the command at each depth is piped through when it ends. */
  const pipes = new Map<number, string>();
  return action.replace(TOKEN, (token) => {
    if (token === 'now') return isLater ? '(dateModify "9697h1m1s" now)' : token;
    if (token === 'keys') pipes.set(depth, 'sortAlpha');
    if (token === 'randInt') {
      pipes.set(depth, isLater ? 'add -1 | int' : 'int');
      return isLater ? 'max' : 'min';
    }
    if (token === '(') depth++;
    if (!/^(?:[)|]|\s*-?\}\})$/.test(token)) return token;
    const pipe = pipes.get(depth);
    pipes.delete(token === ')' ? depth-- : depth);
    return pipe === undefined ? token : ` | ${pipe} ${token}`;
  });
}

function filesOf({ files, isFolder }: LoadedChart, options: CopyOptions): [string, string | Buffer][] {
  const { isLater, standIn } = options;
  const served = servedApis(options.kubeVersion);
  const change = (action: string): string => {
    if (/^\{\{-?\s*\/\*/.test(action)) return action;
    const steady = steadied(withoutRetiredApis(action, served), isLater);
    return standIn ? steady.replace(/(?<![\w.$])required\s+"(?:\\.|[^"\\])*"/g, `default "${standIn}"`) : steady;
  };
  return [...files].flatMap(([file, content]): [string, string | Buffer][] => {
    // helm would fetch what a schema refers to, so a rule checks the values instead.
    if (/^(?:charts\/[^/]+\/)*values\.schema\.json$/.test(file) || (file === '.helmignore' && !isFolder)) return [];
    const mayChange =
      isTemplate(file) && ['APIVersions', 'keys', 'now', 'randInt', 'required'].some((word) => content.includes(word));
    return [[file, mayChange ? content.toString().replace(ACTION, change) : content]];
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
