import { ARTIFACT_GENERATOR } from '../../../flux/kinds';
import { formatField, listAt } from '../../../core/json';
import type { Manifest } from '../../../core/manifest';
import { didYouMean } from '../../../kubernetes/suggest';
import type { Text } from '../../../core/json';
import { error, warning, type Problem, type Rule } from '../rule';
import { textsAt } from './values';

function* repeats(generator: Manifest, texts: readonly Text[]): Iterable<Problem> {
  const seen = new Set<string>();
  for (const { field, text } of texts) {
    if (seen.has(text)) yield error(generator, `${formatField(field)} repeats ${JSON.stringify(text)}.`, { field });
    seen.add(text);
  }
}

const ALIAS_USES = [
  ['artifacts.*.revision', error],
  ['artifacts.*.copy.*.from', error],
  // This one only fills an annotation.
  ['artifacts.*.originRevision', warning],
] as const;

// validateSpec in https://github.com/fluxcd/source-watcher/blob/v2.1.1/internal/controller/artifactgenerator_validation.go
export const invalidArtifactGenerator: Rule = {
  id: 'invalid-artifact-generator',
  summary: 'An ArtifactGenerator repeats an alias or an artifact, or uses an alias that no source has.',
  *check({ objects }) {
    for (const generator of objects.ofKind(ARTIFACT_GENERATOR)) {
      const declared = textsAt(generator, 'sources.*.alias');
      yield* repeats(generator, declared);
      yield* repeats(generator, textsAt(generator, 'artifacts.*.name'));
      if (declared.length < listAt(generator.body, 'spec', 'sources').length) continue;

      const aliases = new Set(declared.map(({ text }) => text));
      for (const [path, report] of ALIAS_USES) {
        for (const { field, text } of textsAt(generator, path)) {
          const alias = /^@([^/]+)/.exec(text)?.[1];
          if (alias === undefined || aliases.has(alias)) continue;
          yield report(generator, `${formatField(field)} uses @${alias}, but no source has that alias.`, {
            field,
            hint: didYouMean(alias, aliases),
          });
        }
      }
    }
  },
};
