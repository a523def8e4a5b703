import type { ApiObject } from 'cdk8s';
import type { IConstruct } from 'constructs';
import type { Finding } from '../../core/finding';
import { findingsOf, warning, type Problem } from '../../core/rule';
import { misplacedVariable } from '../../analysis/rules/synth';
import { KUSTOMIZATION } from '../../flux/kinds';
import { variablesUsed } from '../../flux/substitution';
import { isSubstitutionDisabled } from '../../flux/substitution-object';
import { compareText, isKind } from '../../core/identity';
import {
  jsonEquals,
  listAt,
  objectAt,
  textsIn,
  valueAt,
  withValue,
  type FieldPath,
  type JsonObject,
  type JsonValue,
} from '../../core/json';
import { MARK, doubleLiterals, holdsLiteral, mapStrings, unmarkPlaceholders } from '../resource/marks';
import { isRef } from '../resource/reference';
import { renderResult } from '../resource/render';
import { renderReference } from '../resource/render-reference';
import { Resolver } from '../resource/resolve';
import { traitsOf } from '../resource/traits';
import { emitDocument } from '../../core/yaml/emit';
import type { Variable } from '../constructs/parts';
import { change, settle, type Draft } from './draft';
import { exemptEncrypted } from './exempt';
import { guardText } from './unmarked';
import type { Group } from './walk';

/** A variable whose value is `"`. Flux drops the quotes of the file before it substitutes, but not these. */
const QUOTE = 'FLUXCDK_QUOTE';
const A_QUOTE: Variable = { value: '"', isText: true };

interface Uses {
  readonly declared: ReadonlySet<string>;
  /** Uses of variables that the layer does not have. */
  readonly misplaced: Problem[];
}

/** Gives a layer's Kustomization the variables that its objects use. The entry, which has none here, takes none. */
export function wireVariables(
  { chart, part, parent }: Group,
  drafts: readonly Draft[],
  kustomization: Draft | undefined,
  declared: ReadonlySet<string>,
): Finding[] {
  const uses: Uses = { declared, misplaced: [] };
  const sync = part?.is === 'cluster' ? part.sync : undefined;
  const specOf = (): JsonObject | undefined => (kustomization ? objectAt(kustomization.manifest.body, 'spec') : sync);
  const isHandWritten = substitutes(specOf());
  // A source that the layer's own spec names may hold any variable, so then the declared ones are not all there are.
  const isOpen = listAt(specOf(), 'postBuild', 'substituteFrom').length > 0;
  const isCovered = ({ manifest }: Draft): boolean => !isSubstitutionDisabled(manifest.body);
  const used = new Map<string, Variable>();
  // The variables of an entry that substitutes are not ours to declare, and rules check their use.
  if (uses.declared.size > 0 && !substitutes(sync)) {
    for (const draft of drafts.filter(isCovered)) collectUses(draft, kustomization && chart, used, uses);
    // A parent layer fills in the patches of this one. The entry does not, so they are filled in once applied.
    if (kustomization && parent?.part?.is === 'cluster' && !substitutes(parent.part.sync)) {
      mapPatches(kustomization, (text) => noteUses(text, kustomization, chart, used, uses));
    }
  }

  const runs = isHandWritten || used.size > 0;
  if (runs) {
    const inline = objectAt(specOf(), 'postBuild', 'substitute') ?? {};
    const isVariable = (name: string): boolean =>
      name === QUOTE || Object.hasOwn(inline, name) || lookUp(chart, name) !== undefined;
    const guard = { isDeclared: used.size > 0 && !isOpen, isVariable };
    if (kustomization) {
      exemptEncrypted(drafts.filter(isCovered), kustomization, isHandWritten, isVariable);
      guardText(kustomization, { ...guard, covers: isPatch });
    }
    for (const draft of drafts.filter(isCovered)) guardText(draft, guard);
  }
  if (kustomization && used.size > 0) {
    // With no variable Flux substitutes nothing, and so would leave a literal's `$` doubled.
    const mayBeEmpty = !isHandWritten && [...used.values()].every(isOptional);
    if (
      mayBeEmpty &&
      [kustomization, ...drafts].some(({ manifest }) => textsIn(manifest.body, holdsLiteral).length > 0)
    )
      used.set(QUOTE, A_QUOTE);
    declare(kustomization, used, isOpen);
  }
  for (const draft of drafts) settle(draft, runs && isCovered(draft));
  if (runs && kustomization?.hasLiterals) change(kustomization, mapPatches(kustomization, doubleLiterals));
  return findingsOf(uses.misplaced, misplacedVariable);
}

function isOptional(variable: Variable): boolean {
  if (!('from' in variable)) return false;
  const source = isRef(variable.from) ? variable.from.fields : variable.from;
  return 'optional' in source && source.optional === true;
}

/** Warns of variables in an object outside any cluster, for which nothing writes a `postBuild`. */
export function checkUnwired({ manifest }: Draft, declared: ReadonlySet<string>): Finding[] {
  const findings: Finding[] = [];
  mapStrings(manifest.body, (text) => {
    const name = text.includes('${') ? variablesUsed(text).find((each) => declared.has(each)) : undefined;
    if (name === undefined) return text;
    const message = `It uses the variable ${name}, but its chart is in no Cluster, so nothing fills that in.`;
    const hint = 'Move the object into a Layer. If the text is not meant as a variable, wrap it in literal().';
    findings.push(...findingsOf([warning(manifest, message, { hint })], misplacedVariable));
    return text;
  });
  return findings;
}

function substitutes(spec: JsonObject | undefined): boolean {
  const inline = objectAt(spec, 'postBuild', 'substitute') ?? {};
  const isAlways = valueAt(spec, 'postBuild', 'substituteStrategy') === 'Always';
  return isAlways || Object.keys(inline).length > 0 || listAt(spec, 'postBuild', 'substituteFrom').length > 0;
}

/** Whether kustomize copies this field of a Kustomization into its objects, before their variables are filled in. */
function isPatch([spec, key]: FieldPath): boolean {
  return spec === 'spec' && (key === 'patches' || key === 'images');
}

function mapPatches({ manifest }: Draft, map: (text: string) => string): JsonObject {
  return mapStrings(manifest.body, (text, field) => (isPatch(field) ? map(text) : text));
}

function lookUp(start: IConstruct | undefined, name: string): Variable | undefined {
  for (let scope = start; scope; scope = scope.node.scope) {
    const variable = traitsOf(scope).variables?.get(name);
    if (variable) return variable;
  }
  return undefined;
}

function noteUses(
  text: string,
  draft: Draft,
  layer: IConstruct | undefined,
  used: Map<string, Variable>,
  uses: Uses,
): string {
  for (const name of text.includes('${') ? variablesUsed(text) : []) {
    const variable = lookUp(layer, name);
    if (variable) used.set(name, variable);
    else if (uses.declared.has(name)) uses.misplaced.push(misplaced(draft, name, layer));
  }
  return text;
}

function collectUses(draft: Draft, layer: IConstruct | undefined, used: Map<string, Variable>, uses: Uses): void {
  const { copiedIn } = traitsOf(draft.object);
  if (copiedIn?.substitute === false) return;
  // There is no telling which of them the ciphertext uses.
  for (const name of copiedIn?.substitute ? uses.declared : []) {
    const variable = lookUp(layer, name);
    if (variable) used.set(name, variable);
  }
  let quoted = false;
  const note = (text: string): string => noteUses(text, draft, layer, used, uses);
  const noteAndQuote = (text: string, field: FieldPath): string => {
    if (!layer && isPatch(field) && isKind(draft.manifest.id, KUSTOMIZATION)) return text;
    const [, name] = /^\$\{(\w+)\}$/.exec(unmarkPlaceholders(note(text))) ?? [];
    if (name === undefined || copiedIn || !needsQuotes(used.get(name))) return text;
    quoted = true;
    return `\${${QUOTE}}${text}\${${QUOTE}}`;
  };
  const body = mapStrings(draft.manifest.body, noteAndQuote, note);
  if (!quoted) return;
  used.set(QUOTE, A_QUOTE);
  change(draft, body);
}

/** Whether a string such as `007` would become something else when it is all of a field. */
function needsQuotes(variable: Variable | undefined): boolean {
  if (!variable || !('value' in variable) || !variable.isText || /["\\\n]/.test(variable.value)) return false;
  // The next tag that Flux commits may be 1.10.
  return variable.value.includes(MARK) || emitDocument(variable.value) !== `${variable.value}\n`;
}

function misplaced({ manifest }: Draft, name: string, layer: IConstruct | undefined): Problem {
  return layer
    ? warning(manifest, `It uses the variable ${name}, which is declared only for another layer or cluster.`, {
        hint: 'Declare it for this one too. If the text is not meant as a variable, wrap it in literal().',
      })
    : warning(manifest, `It uses the variable ${name}, but Flux substitutes nothing in a cluster's entry folder.`, {
        hint: 'Move the object into a Layer. If the text is not meant as a variable, wrap it in literal().',
      });
}

function declare(kustomization: Draft, used: ReadonlyMap<string, Variable>, isOpen: boolean): void {
  let { body } = kustomization.manifest;
  const external: string[] = [];
  for (const [name, variable] of [...used].sort(([a], [b]) => compareText(a, b))) {
    // What the layer's own spec says wins.
    if (valueAt(body, 'spec', 'postBuild', 'substitute', name) !== undefined) continue;
    if ('value' in variable) {
      body = withValue(body, ['spec', 'postBuild', 'substitute', name], variable.value);
      continue;
    }
    external.push(name);
    const field = ['spec', 'postBuild', 'substituteFrom'];
    const sources = listAt(body, ...field);
    const [object, problems] = [kustomization.object as ApiObject, kustomization.problems];
    const { from } = variable;
    const plain = isRef(from) ? renderReference(object, from, [...field, sources.length], problems) : from;
    const source = new Resolver(object).at([], plain) as JsonValue;
    if (source !== null && !sources.some((other) => jsonEquals(other, source))) {
      body = withValue(body, field, [...sources, source]);
    }
  }
  // A value may be a literal() or an ImagePolicy's.
  const rendered = renderResult(kustomization.object, body);
  change(kustomization, rendered.body);
  kustomization.hasLiterals ||= rendered.hasLiterals;
  kustomization.problems.push(...rendered.problems);
  if (rendered.markers.length > 0) {
    const markers = [...(kustomization.manifest.markers ?? []), ...rendered.markers];
    kustomization.manifest = { ...kustomization.manifest, markers };
  }
  if (!isOpen) kustomization.manifest = { ...kustomization.manifest, variables: external };
}
