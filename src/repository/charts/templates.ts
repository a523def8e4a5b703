import { posix } from 'node:path';
import { servedApis } from '../../kubernetes/releases';
import type { ChartFiles } from './archive';

// What the text of a chart's templates tells without running them.

const isTemplate = (file: string): boolean => /^(?:charts\/[^/]+\/)*templates\//.test(file);
const ACTION = /\{\{.*?\}\}/gs;

/** Sprig's functions that give another result each time. `keys` and `values` have no order. */
const RANDOM =
  /(?<![\w.$"])(?:rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|now|ago|date|dateInZone|date_in_zone|htmlDate\w*|htpasswd|bcrypt|encryptAES|shuffle|keys|values)(?![\w"])/;

const actionsIn = (text: string): string[] => text.match(ACTION)?.filter((each) => !/^\{\{-?\s*\/\*/.test(each)) ?? [];

export const mayBeRandom = (text: string): boolean => actionsIn(text).some((action) => RANDOM.test(action));

/** All that may be run as a template: `tpl` takes text from values and other files too. */
export function templateText(files: ChartFiles): string {
  const mayRun = ([file, content]: [string, Buffer]): boolean =>
    !/(?:^|\/)crds\/|\.md$/.test(file)
      ? content.includes('{{') || posix.basename(file) === 'values.yaml'
      : isTemplate(file);
  return [...files].flatMap((entry) => (mayRun(entry) ? entry[1].toString() : [])).join('\n');
}

interface Copy {
  readonly kubeVersion: string;
  readonly isFolder: boolean;
  /** Its clock is ahead. */
  readonly isLater: boolean;
}

const RETIRED = /(APIVersions\.Has\s+")((?:[a-z]+|[a-z.]+\.k8s\.io)\/v\w+")/g;

/**
 * The files for helm to render. It would fetch what a schema refers to, so a rule checks the values instead. Offline it
 * also claims every version that Kubernetes ever had, such as policy/v1beta1, so a question for one is made to fail.
 */
export function renderable(files: ChartFiles, { kubeVersion, isFolder, isLater }: Copy): [string, string | Buffer][] {
  const served = servedApis(kubeVersion);
  const isOwn = (group: string): boolean => group === 'extensions' || served.some((api) => api.startsWith(`${group}/`));
  const isServed = (api: string): boolean => served.includes(api) || !isOwn(api.split('/')[0]!);
  return [...files].flatMap(([file, content]): [string, string | Buffer][] => {
    if (/^(?:charts\/[^/]+\/)*values\.schema\.json$/.test(file) || (file === '.helmignore' && !isFolder)) return [];
    if (!isTemplate(file) || !(content.includes('APIVersions') || (isLater && content.includes('now')))) {
      return [[file, content]];
    }
    const text = content
      .toString()
      .replace(RETIRED, (all, call: string, api: string) =>
        isServed(api.slice(0, -1)) ? all : `${call}retired/${api}`,
      );
    return [[file, isLater ? text.replace(ACTION, later) : text]];
  });
}

/** Two renders within a second would agree on the time. */
const later = (action: string): string =>
  action.replace(/"(?:\\.|[^"\\])*"|`[^`]*`|(?<![\w.$])now\b/g, (token) =>
    token === 'now' ? '(dateModify "9697h1m1s" now)' : token,
  );

/** Whether one of the templates that a message names reads the cluster, itself or through what it includes. */
export function looksUp(files: ChartFiles, message: string): boolean {
  const templates = [...files]
    .filter(([file]) => isTemplate(file))
    .map(([file, text]) => ({ file, text: text.toString() }));
  const definitions = new Map(
    templates.flatMap(({ text }) =>
      text.split(/(?=\{\{-?\s*define\s)/).map((part) => [/define\s+"([^"]+)"/.exec(part)?.[1], part] as const),
    ),
  );
  const named = templates.filter(({ file }) => message.includes(file.slice(file.lastIndexOf('templates/'))));
  const reached = new Set(named.map(({ text }) => text));
  for (const text of reached) {
    if (actionsIn(text).some((action) => /(?<![\w.$])lookup\s/.test(action))) return true;
    for (const [, name] of text.matchAll(/(?:include|template)\s+"([^"]+)"/g)) reached.add(definitions.get(name) ?? '');
  }
  return false;
}
