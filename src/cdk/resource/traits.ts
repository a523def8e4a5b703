import type { IConstruct } from 'constructs';
import type { ObjectId } from '../../core/identity';
import type { KindDefinition } from '../../core/kind';
import type { ChartValues, ImageMarker, NamedWaiver, Waiver } from '../../core/manifest';
import type { Origin } from '../../core/origin';
import type { ReferenceTable } from '../../core/reference-field';
import type { Provided } from './provided';
import type { Part, Variable } from '../constructs/parts';

export interface CopiedFile {
  readonly name: string;
  readonly content: Uint8Array;
  /** Whether its encrypted text uses variables, if the app says. */
  readonly substitute?: boolean;
}

/** What synth has to know of a construct beyond its fields. Any construct can have these, not only ours. */
export interface Traits {
  readonly origin?: Origin;
  /** One of our objects, though not of a generated class. */
  readonly generic?: boolean;
  /** The file that holds the object, which is copied rather than written anew. */
  readonly copiedIn?: CopiedFile;
  readonly provides?: readonly Provided[];
  readonly chartValues?: ChartValues;
  /** On the release of an imported chart: its version, how many of `provides` it gave, and the CRDs among those. */
  readonly imported?: { readonly version: string; readonly apis: number; readonly kinds: readonly KindDefinition[] };
  readonly waivers?: readonly Waiver[];
  readonly namedWaivers?: readonly NamedWaiver[];
  readonly retained?: boolean;
  readonly retainsAll?: boolean;
  /** On the app, a Cluster or a Layer: what it is, and the variables that were declared for it. */
  readonly part?: Part;
  readonly variables?: ReadonlyMap<string, Variable>;
  /** Markers that were comments in the YAML that it was read from. */
  readonly markers?: readonly ImageMarker[];
  /** On the app: the reference fields that its settings add. */
  readonly references?: ReferenceTable;
  /** On a chart: the cluster that it is part of. */
  readonly cluster?: IConstruct;
  /** On a chart: the identity that Flux gives to one of its objects. */
  readonly rename?: (id: ObjectId) => ObjectId;
}

// A registered symbol, so that two copies of fluxcdk in one app understand each other.
const TRAITS = Symbol.for('fluxcdk.traits');
const NONE: Traits = {};

export function traitsOf(construct: IConstruct): Traits {
  return (construct as { [TRAITS]?: Traits })[TRAITS] ?? NONE;
}

export function addTraits(construct: IConstruct, traits: Traits): void {
  (construct as { [TRAITS]?: Traits })[TRAITS] = { ...traitsOf(construct), ...traits };
}
