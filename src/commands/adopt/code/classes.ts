import { nameClasses, type KindClass } from '../../import/kind-class';
import { BUILT_IN_MODULE, moduleOf, sortKinds } from '../../import/kind-module';
import { Names } from '../../import/text';
import { newestVersion } from '../../../flux/api-versions';
import { NAMESPACE, formatKind, isKind, type GroupKind } from '../../../core/identity';
import type { KindDefinition, Schema } from '../../../core/kind';
import { groupBy } from '../../../core/object-set';
import { bundledKinds } from '../../../kubernetes/bundled';
import { own, type Export } from './expression';

export interface TypedClass {
  readonly class: Export;
  readonly props: Export;
  readonly definition: KindDefinition;
  readonly schema: Schema;
}

/** Finds the class for a version of a kind: a bundled one, else one that has to be imported from its CRD. */
export class Classes {
  /** The modules below `imports/` that have been asked for, with their kinds. */
  readonly imported = new Map<string, readonly KindDefinition[]>();
  private readonly bundled = index(bundledKinds());
  private readonly known: Map<string, KindClass>;

  /** Of two definitions of a kind, the earlier wins. */
  constructor(private readonly definitions: readonly KindDefinition[]) {
    this.definitions = [...groupBy(definitions, formatKind).values()].map(([first]) => first);
    this.known = index(this.definitions);
  }

  find(kind: GroupKind, version: string): TypedClass | undefined {
    const key = `${formatKind(kind)}/${version}`;
    const found = this.bundled.get(key) ?? this.known.get(key);
    if (!found) return undefined;
    const { definition } = found;
    const typed = { definition, schema: found.version.schema() };
    if (definition.bundled && (isKind(kind, NAMESPACE) || newestVersion(kind) === version))
      return { ...typed, class: own(kind.kind), props: own(`${kind.kind}Props`) };

    const file = moduleOf(definition);
    const bundled = file === BUILT_IN_MODULE ? 'fluxcdk/k8s' : `fluxcdk/imports/${file}`;
    const module = definition.bundled ? bundled : `./imports/${file}`;
    if (!definition.bundled)
      this.imported.set(
        file,
        this.definitions.filter((other) => moduleOf(other) === file),
      );
    return { ...typed, class: { module, name: found.name }, props: { module, name: found.props } };
  }
}

function index(definitions: readonly KindDefinition[]): Map<string, KindClass> {
  const classes = [...groupBy(definitions, moduleOf).values()].flatMap((kinds) =>
    nameClasses(sortKinds(kinds), new Names()),
  );
  return new Map(classes.map((each) => [`${formatKind(each.definition)}/${each.version.name}`, each]));
}
