import { posix } from 'node:path';
import { memoize } from '../../core/memoize';
import { helmActions } from '../../flux/go-template';
import type { ChartFiles } from './archive';

// What the text of a chart's templates tells without running them.

export const isTemplate = (file: string): boolean => /^(?:charts\/[^/]+\/)*templates\//.test(file);
export const isInCrds = (file: string): boolean => /^(?:charts\/[^/]+\/)*crds\//.test(file);

/** Sprig's functions that give another result each time. `values` has no order, until it is sorted. */
const RANDOM =
  /(?<![\w.$])(?:rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|now|ago|date(?:InZone|_in_zone)?|htmlDate\w*|htpasswd|bcrypt|encryptAES|shuffle|values)\b/;

/** Each action, without its strings. One may be a template itself, for `tpl`, and any other is only text. */
const actionsIn = (text: string): string[] =>
  helmActions(text).map(({ tokens }) => tokens.filter((each) => !/^["`]/.test(each) || each.includes('{{')).join(' '));

const mayBeRandom = (text: string): boolean =>
  RANDOM.test(text) && actionsIn(text).some((action) => RANDOM.test(action.replace(/\bvalues\b(?=.*sortAlpha)/g, '')));

/** A template with one object, which is a test. Those often have random names, and are never installed. */
const isTest = (text: string): boolean =>
  /helm\.sh\/hook["']?:\s*["']?test(?:-success)?["']?\s*$/m.test(text) && !/\n---|\bdefine\b|\bset\b/.test(text);

/** All that may be run as a template: `tpl` takes text from values and other files too. */
function templateTexts(files: ChartFiles): string[] {
  const mayRun = (file: string, content: Buffer): boolean =>
    isTemplate(file) || (!file.endsWith('.md') && (content.includes('{{') || posix.basename(file) === 'values.yaml'));
  const texts = [...files].flatMap(([file, content]) =>
    !isInCrds(file) && mayRun(file, content) ? content.toString() : [],
  );
  return texts.filter((text) => !isTest(text));
}

export interface Traits {
  readonly isRandom: boolean;
  readonly mentions: (word: string) => boolean;
  /** The APIs that it asks `.Capabilities` for. It is not set unless each question names its API in so many words. */
  readonly questions?: readonly string[];
}

export function traitsOf(texts: readonly string[]): Traits {
  const text = texts.join('\n');
  const asked = [...text.matchAll(/APIVersions(?:\.Has\s+"([^"\\]+)")?/g)].map(([, api]) => api);
  return {
    isRandom: texts.some(mayBeRandom),
    mentions: memoize((word) => text.includes(word)),
    questions: asked.every((api) => api !== undefined) ? asked : undefined,
  };
}

export const traitsOfChart = (files: ChartFiles): Traits => traitsOf(templateTexts(files));

/** Whether a chart or its values could ask for an API, for one of a group or, with the empty text, for any. */
export function couldAskFor(texts: readonly Traits[], api: string): boolean {
  if (texts.every(({ questions }) => questions)) {
    const matches = (asked: string): boolean => asked === api || api === '' || asked.split('/')[0] === api;
    return texts.some(({ questions }) => questions?.some(matches));
  }
  const words = [api.split('/')[0]!, /\/([A-Z]\w*)$/.exec(api)?.[1] ?? ''];
  return words.every((word) => texts.some(({ mentions }) => mentions(word)));
}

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
    if (actionsIn(text).some((action) => /(?<![\w.$])lookup\b/.test(action))) return true;
    for (const [, name] of text.matchAll(/(?:include|template)\s+"([^"]+)"/g)) reached.add(definitions.get(name) ?? '');
  }
  return false;
}
