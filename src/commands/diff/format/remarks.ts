// What a reviewer looks for, in words that the text and the Markdown share.
import { formatId } from '../../../core/identity';
import { groupBy } from '../../../core/object-set';
import { formatLocation } from '../../../core/origin';
import { groupFindings } from '../../../core/report/group';
import { count } from '../../../core/report/terminal';
import type { Remarked } from '../../../analysis/changes/review/result';
import type { Part } from './shared';
import { describeDowngrade, describeUnread, ownerOf } from './wording';

/** Our own words, a warning, a name from the repository, or a sentence with such names. */
export type Piece = string | { readonly alert: string } | { readonly code: string } | { readonly prose: string };
export type Remark = readonly Piece[];

export interface Section {
  readonly title: string;
  /** Its remarks say themselves what they are, so a terminal needs no title. */
  readonly isPlain?: true;
  /** The most urgent first. */
  remarks(part: Part): Remark[];
}

const MAX_NAMED = 5;
const MAX_RIGHTS = 4;

export function someOf(names: readonly string[], limit = MAX_NAMED, separator = ', '): Piece[] {
  const shown = names.slice(0, limit).flatMap((name, index) => [index > 0 ? separator : '', { code: name }]);
  return names.length > limit ? [...shown, ` and ${names.length - limit} more`] : shown;
}

const placeOf = (item: Remarked): Piece[] => [{ code: formatId(item.object) }, ' (', { prose: ownerOf(item) }, ')'];

function findings(part: Part): Remark[] {
  return groupFindings(part.findings).map(([{ finding }, ...more]) => {
    const { severity, rule, object, file, line, message, hint = '' } = finding;
    const place = [object && formatId(object), file && formatLocation({ file, line })].flatMap((text) => text || []);
    const where = place.length > 0 ? [' at ', ...someOf(place)] : [];
    const others = more.length > 0 ? ` and ${count(more.length, 'more place')}` : '';
    return [
      { alert: severity },
      ' ',
      { code: rule },
      ...where,
      `${others}: `,
      { prose: `${message} ${hint}`.replaceAll('\n', ' ').trim() },
    ];
  });
}

/** Twelve digits tell two digests apart. */
const brief = (version: string): string => version.replace(/(?<=[@:][\da-f]{12})[\da-f]{20,}$/, '');

function versions(part: Part): Remark[] {
  const groups = [
    ...groupBy(part.versions, ({ type, name, before, after }) => JSON.stringify([type, name, before, after])).values(),
  ];
  const rank = ([{ jump, before }]: (typeof groups)[number]): number => (jump ? 0 : before === undefined ? 2 : 1);
  const changes = groups
    .sort((a, b) => rank(a) - rank(b))
    .map((same): Remark => {
      const { type, name, before, after, jump } = same[0];
      const move = [before, after].flatMap((version) => (version === undefined ? [] : brief(version))).join(' -> ');
      const objects = [...new Set(same.map(({ object }) => formatId(object)))];
      const mark = jump ? [{ alert: jump }, ' '] : before === undefined ? ['new '] : [];
      return [...mark, `${type} `, { code: name }, ' in ', ...someOf(objects, 2), ': ', { code: move }];
    });
  // A field that Flux's image automation marks may have any name.
  const told = new Set(part.versions.flatMap(({ jump, object }) => (jump === 'downgrade' ? formatId(object) : [])));
  const lower = part.downgrades.filter((image) => !told.has(formatId(image.release ?? image.object)));
  return [
    ...lower.map((image) => [{ alert: 'downgrade' }, ' ', ...placeOf(image), ' ', { code: describeDowngrade(image) }]),
    ...changes,
  ];
}

/** A default role names dozens of resources. JSON has them all. */
function fewTargets(right: string): string {
  const start = right.indexOf(' on ');
  const targets = right.slice(start).split(', ');
  const rest = targets.length - MAX_NAMED;
  return rest > 0 ? `${right.slice(0, start)}${targets.slice(0, MAX_NAMED).join(', ')} and ${rest} more` : right;
}

function rights(part: Part): Remark[] {
  return part.rights
    .toSorted((a, b) => Number(!a.sensitive) - Number(!b.sensitive))
    .map((gain) => [
      ...(gain.sensitive ? [{ alert: 'sensitive' }, ' '] : []),
      ...(gain.subjects.length > 0 ? someOf(gain.subjects, 3) : ['whoever is bound to it']),
      gain.subjects.length > 1 ? ' gain ' : ' gains ',
      ...(gain.rights.length > 0
        ? someOf(gain.rights.map(fewTargets), MAX_RIGHTS, '; ')
        : ['rights that the repository does not show']),
      ...(gain.namespace === undefined ? [' cluster-wide'] : [' in namespace ', { code: gain.namespace }]),
      ', through ',
      ...(gain.object.kind === gain.role.kind && gain.object.name === gain.role.name
        ? []
        : [{ code: `${gain.role.kind} ${gain.role.name}` }, ' and ']),
      ...placeOf(gain),
    ]);
}

function waits({ waits: added, waiting }: Part): Remark[] {
  const remarks = added.map(({ layer, on, reasons, indirect }): Remark => {
    const further = indirect.length > 0 ? [', and so for ', ...someOf(indirect)] : [];
    const why = reasons.slice(0, 2).join('; ') + (reasons.length > 2 ? `; and ${reasons.length - 2} more` : '');
    return [
      'layer ',
      { code: layer },
      ' ',
      { alert: 'now waits for' },
      ' ',
      { code: on },
      ...further,
      ': ',
      { prose: why },
    ];
  });
  if (waiting.length === 0) return remarks;
  return [...remarks, [`${count(waiting.length, 'layer waits', 'layers wait')} on what changed: `, ...someOf(waiting)]];
}

export const SECTIONS: readonly Section[] = [
  { title: 'New findings', remarks: findings },
  { title: 'Versions', remarks: versions },
  { title: 'New RBAC rights', remarks: rights },
  {
    title: 'Newly privileged Pods',
    remarks: ({ privileged }) => privileged.map((pod) => [...placeOf(pod), ' gains ', ...someOf(pod.settings, 8)]),
  },
  {
    title: 'Stopped and started',
    remarks: ({ switches }) => switches.map((each) => [...placeOf(each), ' is ', { alert: each.change }]),
  },
  { title: 'Waits', remarks: waits },
  {
    title: 'Not compared',
    isPlain: true,
    remarks: ({ notCompared }) =>
      notCompared.map((unread) => [
        { alert: 'not compared' },
        ' ',
        { prose: `${ownerOf(unread)} ${describeUnread(unread)}` },
      ]),
  },
];
