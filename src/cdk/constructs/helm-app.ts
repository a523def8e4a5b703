import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { HelmRelease, type HelmReleaseSpec } from '../../../imports/flux';
import { HELM_RELEASE } from '../../flux/kinds';
import { allows, isSemverRange } from '../../flux/semver';
import { FluxcdkError } from '../../core/errors';
import { isKind, type GroupKind } from '../../core/identity';
import type { ChartDefinition } from '../resource/chart-definition';
import { provisionOf, type Provided } from '../resource/provided';
import type { ObjectMeta } from '../resource/resource';
import { addTraits } from '../resource/traits';
import { merge, type Overrides } from './defaults';
import { pointToChart, type ChartSource, type SourceSpec } from './helm-source';
import { checkProps, freeId } from './known-props';
import { defaultsAt } from './parts';

export interface HelmAppProps<Values extends object = object> extends Pick<
  HelmReleaseSpec,
  'dependsOn' | 'releaseName' | 'targetNamespace' | 'valuesFrom'
> {
  /**
   * An `oci://` URL, a folder of this repository such as `./charts/web` (from the app's root), `{ repository, name }`,
   * `{ git, path }`, a source as a construct or as `{ kind, name }`, or an imported chart.
   */
  readonly chart: ChartSource | ChartDefinition<Values>;
  /**
   * Where Flux fetches an imported chart.
   * @default where it was imported from
   */
  readonly from?: ChartSource;
  /**
   * A version or a range such as `1.x`; also a tag, or an OCI digest.
   * @default that of an imported chart, else the newest
   */
  readonly version?: string;
  /** @default the chart's own */
  readonly values?: [Values][Values extends unknown ? 0 : never];
  /**
   * The APIs that the chart installs. Layers that use them wait for this release.
   * @default those of an imported chart
   */
  readonly provides?: readonly Provided[];
  /**
   * Has Helm make `targetNamespace`. The HelmRelease's own namespace has to exist in any case.
   * @default false
   */
  readonly createNamespace?: boolean;
  /**
   * The metadata of the release and of the source.
   * @default named by the id, in the namespace of the scope
   */
  readonly metadata?: ObjectMeta;
  /**
   * The rest of the HelmRelease.
   * @default the cluster's `defaults.release`
   * @see https://fluxcd.io/flux/components/helm/helmreleases/
   */
  readonly spec?: Overrides<Omit<HelmReleaseSpec, 'chart' | 'chartRef' | 'values'>> & {
    /** More for the HelmChart of a chart in a Helm or Git repository, such as `interval` or `valuesFiles`. */
    readonly chart?: {
      readonly spec: Omit<NonNullable<HelmReleaseSpec['chart']>['spec'], 'chart' | 'version' | 'sourceRef'>;
    };
  };
  /**
   * The rest of the source.
   * @default the cluster's `defaults.source`
   */
  readonly source?: SourceSpec;
}

const PROPS = { provides: 'list', metadata: 'map', spec: 'map', source: 'map' } as const;
const RELEASE_PROPS = ['dependsOn', 'releaseName', 'targetNamespace', 'valuesFrom'];

/** A Helm chart that Flux installs: its source and its HelmRelease. */
export class HelmApp<Values extends object = object> extends Construct {
  /** With `kind`, this lets it stand wherever a reference to a HelmRelease is taken. */
  readonly group = HELM_RELEASE.group;
  readonly kind = HELM_RELEASE.kind;
  readonly release: HelmRelease;
  private readonly chartSource?: ApiObject;

  constructor(scope: Construct, id: string, props: HelmAppProps<Values>) {
    super(scope, freeId('HelmApp', scope, id));
    checkProps(`HelmApp ${id}`, props, PROPS, { required: ['chart'], open: true });
    const {
      chart,
      from,
      version,
      values,
      provides = [],
      createNamespace,
      metadata: meta,
      spec,
      source,
      ...rest
    } = props;
    // A misspelt prop goes to the release, where it is reported rather than dropped. A subclass has props of its own.
    const fields = Object.entries(rest).filter(([key]) => new.target === HelmApp || RELEASE_PROPS.includes(key));
    for (const [key, value] of [...fields, ['values', values] as const]) {
      if (value !== undefined && (spec as Record<string, unknown> | undefined)?.[key] !== undefined) {
        throw new FluxcdkError(`HelmApp ${id} has both \`${key}\` and \`spec.${key}\`. Give one of them.`);
      }
    }
    const metadata = { ...meta, name: meta?.name ?? id };
    const imported = isDefinition(chart) ? chart : undefined;
    const location = imported ? (from ?? imported.location) : (chart as ChartSource);
    if (imported && !location) {
      throw new FluxcdkError(
        `HelmApp ${id}: chart ${imported.name} was imported from a file. Say where Flux gets it with \`from\`.`,
      );
    }
    if (!imported && from)
      throw new FluxcdkError(`HelmApp ${id}: \`from\` is only for a chart from \`fluxcdk import\`.`);

    const pointer = pointToChart(this, {
      chart: location as ChartSource,
      name: imported?.name ?? metadata.name,
      version: version ?? (takesVersion(location) && !hasRef(source) ? imported?.version : undefined),
      spec: source,
      metadata,
    });
    const install = createNamespace === undefined ? undefined : { createNamespace };
    const base: object = { ...pointer.spec, ...defaultsAt(scope).release };
    const own = [spec, Object.fromEntries(fields), { install }].reduce<object>(
      (under, over) => merge(under, over),
      base,
    );
    this.chartSource = pointer.source;
    const apis = imported?.provides((values ?? {}) as Values) ?? [];
    this.release = new HelmRelease(this, metadata.name, {
      metadata,
      spec: { ...own, ...(values !== undefined && { values }) } as HelmReleaseSpec,
      provides: [...apis, ...provides],
    });
    this.node.defaultChild = this.release;
    if (!imported) return;
    // The import says nothing of another version. Once that is locked, its own files judge it.
    const isImported = version === undefined || mayBe(version, imported.version);
    const kinds = (imported.kinds ?? []).filter(
      (kind) => isImported && apis.some((api) => isKind(kind, provisionOf(api) as GroupKind)),
    );
    addTraits(this.release, {
      chartValues: isImported ? imported : undefined,
      imported: { version: imported.version, apis: apis.length, kinds },
    });
  }

  /** The source of its chart. It throws for a chart of this repository and for a named source, which have no construct. */
  get source(): ApiObject {
    if (Construct.isConstruct(this.chartSource)) return this.chartSource;
    throw new FluxcdkError(
      `HelmApp ${this.node.id} reads its chart from the cluster's source or a named one, which is no construct.`,
    );
  }
}

function isDefinition<Values extends object>(
  chart: ChartSource | ChartDefinition<Values>,
): chart is ChartDefinition<Values> {
  return typeof (chart as Partial<ChartDefinition> | undefined)?.defaults === 'function';
}

/** Whether asking for this gives the imported version, for all that is known. A tag or a commit may hold any. */
function mayBe(wanted: string, imported: string): boolean {
  return wanted === imported || !isSemverRange(wanted) || allows(wanted, imported);
}

function hasRef(source: SourceSpec | undefined): boolean {
  return source !== undefined && 'ref' in source && source.ref !== undefined;
}

function takesVersion(location: ChartSource | undefined): boolean {
  if (typeof location !== 'object') return !location?.startsWith('.');
  return 'kind' in location ? location.kind === 'HelmRepository' : 'repository' in location;
}
