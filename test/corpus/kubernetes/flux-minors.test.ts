import { withoutDescriptions } from '../../../src/commands/import/descriptions';
import { formatKind } from '../../../src/core/identity';
import type { KindDefinition } from '../../../src/core/kind';
import { fluxKindsOf } from '../../../src/kubernetes/bundled';
import { loadCrds } from '../../../src/repository/crds';
import { corpus } from '../../support/files';

const schemasOf = (kinds: readonly KindDefinition[]) =>
  Object.fromEntries(
    kinds.flatMap((kind) => kind.versions.map((each) => [`${formatKind(kind)} ${each.name}`, each.schema()])),
  );

test('the bundled Flux 2.9 has the schemas of its CRDs', () => {
  const { definitions } = loadCrds([corpus('crds', 'flux-2.9')]);
  expect(schemasOf(fluxKindsOf('2.9'))).toEqual(schemasOf(withoutDescriptions(definitions)));
});
