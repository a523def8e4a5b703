import { nameClasses, type KindClass } from '../../import/kind-class';
import { BUILT_IN_MODULE, moduleOf, sortKinds } from '../../import/kind-module';
import { Names } from '../../import/text';
import { newestVersion } from '../../../flux/api-versions';
import { NAMESPACE, formatKind, isKind, type GroupKind } from '../../../core/identity';
import type { KindDefinition, Schema } from '../../../core/kind';
import { groupBy, uniqueBy } from '../../../core/object-set';
import { bundledKinds } from '../../../kubernetes/bundled';
import { own, type Export } from './expression';

export interface TypedClass {
  readonly exports: { readonly class: Export; readonly props: Export };
  readonly definition: KindDefinition;
  readonly schema: Schema;
}

/** Finds the class for a version of a kind: a bundled one, else one that has to be imported from its CRD. */
export class Classes {
  /** The modules below `imports/` that have been asked for, with their kinds. */
  readonly imported = new Map<string, readonly KindDefinition[]>();
  private readonly bundled = index(groupBy(bundledKinds(), moduleOf));
  private readonly modules: Map<string, KindDefinition[]>;
  private readonly known: Map<string, KindClass>;

  /** Of two definitions of a kind, the earlier wins. */
  constructor(definitions: readonly KindDefinition[]) {
    this.modules = groupBy(uniqueBy(definitions, formatKind), moduleOf);
    this.known = index(this.modules);
  }

  find(kind: GroupKind, version: string): TypedClass | undefined {
    const key = `${formatKind(kind)}/${version}`;
    const found = this.bundled.get(key) ?? this.known.get(key);
    if (!found) return undefined;
    const { definition } = found;
    const typed = { definition, schema: found.version.schema() };
    if (definition.bundled && (isKind(kind, NAMESPACE) || newestVersion(kind) === version))
      return { ...typed, exports: { class: own(kind.kind), props: own(`${kind.kind}Props`) } };

    const file = moduleOf(definition);
    const bundled = file === BUILT_IN_MODULE ? 'fluxcdk/k8s' : `fluxcdk/imports/${file}`;
    const module = definition.bundled ? bundled : `./imports/${file}`;
    if (!definition.bundled) this.imported.set(file, this.modules.get(file) ?? []);
    return { ...typed, exports: { class: { module, name: found.name }, props: { module, name: found.props } } };
  }
}

function index(modules: Map<string, KindDefinition[]>): Map<string, KindClass> {
  const classes = [...modules.values()].flatMap((kinds) => nameClasses(sortKinds(kinds), new Names()));
  return new Map(classes.map((each) => [`${formatKind(each.definition)}/${each.version.name}`, each]));
}
