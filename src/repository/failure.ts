import { HIDDEN, hideCredentials } from '../core/credentials';
import { hasErrors, type Finding } from '../core/finding';
import { listAt, stringAt, valueAt } from '../core/json';
import type { Origin } from '../core/origin';
import { hideValues, secretValues } from '../core/secret-values';
import type { BuildInputs } from './inputs';
import { PATCH_FIELDS } from './patches';
import { withoutCredentials } from './paths';
import { duplicates, fileFindings } from './plain';
import { buildFailure, originOfField } from './problems';
import { secretsOf } from './secrets';

/** Turns kustomize's message into findings at the lines that cause it. */
export function explainFailure(
  stderr: string,
  inputs: BuildInputs,
  fallback: Origin,
): { findings: Finding[]; isCertain: boolean } {
  const broken = fileFindings(inputs.resources);
  if (hasErrors(broken)) return { findings: broken, isCertain: true };

  const message = stderr.replace(/^# Warning:.*\n/gm, '').replace(/^error: /i, '');
  const [, kind, name] = /already registered id: (\w+)\.[^/]*\/(\S+)\.[^.\s]+/.exec(message) ?? [];
  const objects = inputs.resources.flatMap((file) => file.objects().manifests);
  const repeats = duplicates(objects.filter(({ id }) => id.kind === kind && id.name === name));
  if (repeats.length > 0) return { findings: repeats, isCertain: true };
  const finding = buildFailure(
    culprit(message, inputs) ?? fallback,
    `kustomize cannot build it: ${causeIn(message, secretsOf(inputs).flatMap(secretValues))}`,
  );
  // A patch may be meant for an object that was left out, and a download may fail only on this machine.
  const isInDoubt =
    inputs.blanks.length > 0 || inputs.remote.some(({ entry }) => message.includes(hideCredentials(entry)));
  return { findings: [finding], isCertain: !isInDoubt };
}

/** The innermost cause, without the objects, patches and literals that kustomize quotes: they may be secrets. */
function causeIn(message: string, secrets: readonly string[]): string {
  const wrapper = /^[^]*(?:recursed (?:accumulation|merging) (?:of|from) path '[^']*'|accumulating \w+): /;
  const inner = message
    .replace(wrapper, '')
    .replace(/^[^]*trouble configuring builtin \w+ with config: `[^]*?\n`: /, '');
  const cause = hideValues(inner, secrets)
    .replace(/(?<=\bfor value |\bunknown anchor |\bnode contents:)[^]*/, HIDDEN)
    .replace(/(literal sources?|env source files)[^]*/, '$1 are not valid')
    .replace(/unable to parse SM or JSON patch[^]*/, 'a patch is neither a strategic merge patch nor a JSON patch')
    .replace(/(?<=illegally repeats )the key[^]*/, 'a key')
    .replace(/\[patch: [^]*|map\[[^]*|\{[^]*|\n[^]*/, '')
    .replace(/; failed to find unique target for patch.*/, ', which a patch names')
    .replace(/`[^`]*`/g, 'a value')
    .replace(/\b\w+:\/\/[^\s'"]+/g, withoutCredentials)
    .replace(/[\s:'"]+$/, (end) => (/^['"]/.test(end) ? end.charAt(0) : ''));
  return cause.length > 400 ? `${cause.slice(0, 400)}…` : cause;
}

function culprit(message: string, { settings }: BuildInputs): Origin | undefined {
  const unknown = /unknown field "([^"]+)"/.exec(message)?.[1];
  const holder = unknown && settings.find(({ body, file }) => file && valueAt(body, unknown) !== undefined);
  if (holder) return originOfField(holder.origin, [unknown]);

  // A message about a nested folder names it; of the folder that is built, it names none.
  const folder = [...message.matchAll(/recursed accumulation of path '([^']*)'/g)].at(-1)?.[1];
  const suspects = folder === undefined ? settings.slice(-2) : settings.filter((other) => other.folder === folder);
  const patches = suspects.flatMap(({ body, origin }) =>
    PATCH_FIELDS.flatMap((field) =>
      listAt(body, field).map((patch, index) => ({ patch, origin: originOfField(origin, [field, index]) })),
    ),
  );
  const pointer = /(?:path|key):? "?(\/[^\s":]+)/.exec(message)?.[1];
  const named = patches.find(({ patch }) => pointer !== undefined && stringAt(patch, 'patch')?.includes(pointer));
  const isAboutPatch = /patch|operation|no matches for/i.test(message);
  return (
    (named ?? (isAboutPatch && patches.length === 1 ? patches[0] : undefined))?.origin ??
    suspects.find(({ file }) => file)?.origin
  );
}
