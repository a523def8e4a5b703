import {
  ARTIFACT_GENERATOR,
  EXTERNAL_ARTIFACT,
  GIT_REPOSITORY,
  HELM_CHART,
  HELM_RELEASE,
  KUSTOMIZATION,
} from '../flux/kinds';
import { behaves } from '../flux/behaviour';
import { artifactsOf } from '../flux/generated-artifacts';
import type { Lookup } from '../flux/substitution-variables';
import type { Finding } from '../core/finding';
import { formatId, isKind, type ObjectId } from '../core/identity';
import { listAt, stringAt, valueAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { FluxModel } from '../core/platform';
import { artifactAt, madeOf, type Artifact } from './artifact';
import type { Checkout } from './checkout';
import type { Files } from './files';
import { generateArtifact } from './generated-artifact';
import { isThisRepository } from './other-sources/address';
import { OtherSources } from './other-sources/other-sources';
import { Packer, type PackingFault } from './packing';
import { buildFailure, originOfField } from './problems';

export interface SourceContext {
  /** The source that holds the cluster's entry, and so is this repository. */
  readonly bootstrap: ObjectId;
  readonly lookup: Lookup;
  /** That of the cluster, once it is known. */
  readonly flux?: FluxModel;
  /** The repository has been read, so nothing more is fetched. */
  readonly isLate?: boolean;
}

export type ResolvedSource =
  | { readonly artifact: Artifact }
  | { readonly elsewhere: string; readonly why?: string }
  | { readonly failure: Finding };

export function describeElsewhere({ elsewhere, why }: { elsewhere: string; why?: string }): string {
  return why ? `${elsewhere}, ${why}` : elsewhere;
}

export function sourceId(reference: JsonValue | undefined, referrer: ObjectId): ObjectId {
  const namespace = stringAt(reference, 'namespace') ?? referrer.namespace;
  return {
    group: GIT_REPOSITORY.group,
    kind: stringAt(reference, 'kind') ?? '',
    ...(namespace !== undefined && { namespace }),
    name: stringAt(reference, 'name') ?? '',
  };
}

export function sourceIdOf(kustomization: Manifest): ObjectId {
  return sourceId(valueAt(kustomization.body, 'spec', 'sourceRef'), kustomization.id);
}

/** The source of a release's chart, or of a Kustomization's or a HelmChart's files. */
export function sourceNamedBy({ id, body }: Manifest): ObjectId | undefined {
  const reference =
    valueAt(body, 'spec', 'sourceRef') ??
    valueAt(body, 'spec', 'chartRef') ??
    valueAt(body, 'spec', 'chart', 'spec', 'sourceRef');
  const isUser = [KUSTOMIZATION, HELM_RELEASE, HELM_CHART].some((kind) => isKind(id, kind));
  return isUser && reference ? sourceId(reference, id) : undefined;
}

/** The ExternalArtifacts that an object makes. Looking one of them up gives its ArtifactGenerator. */
export function artifactsMadeBy(object: Manifest): ObjectId[] {
  const { id } = object;
  if (!isKind(id, ARTIFACT_GENERATOR)) return [];
  const names = artifactsOf(object).flatMap((artifact) => stringAt(artifact, 'name') ?? []);
  return names.map((name) => ({ ...id, ...EXTERNAL_ARTIFACT, name }));
}

/** Gives each source's artifact: from this repository, from a folder that stands for it, or from its server. */
export class Sources {
  private readonly own: Artifact;
  private readonly packer: Packer;
  private readonly generated = new WeakMap<object, { inputs: unknown[]; result: ResolvedSource }>();

  constructor(
    private readonly files: Files,
    private readonly checkout: Checkout,
    private readonly others = new OtherSources(),
  ) {
    this.own = artifactAt(files);
    this.packer = new Packer(others.submodule);
  }

  resolve(id: ObjectId, context: SourceContext, visited: readonly string[] = []): ResolvedSource {
    const key = formatId(id);
    if (visited.includes(key)) return { elsewhere: `${key}, which is made of itself` };
    const source = context.lookup(id);
    if (source && isKind(source.id, ARTIFACT_GENERATOR)) {
      return this.generate(source, id.name, context, [...visited, key]);
    }
    const fetched = this.filesOf(id, source, context);
    if (!('artifact' in fetched)) return fetched;

    const included: (Artifact | string)[] = [];
    for (const entry of listAt(source?.body, 'spec', 'include')) {
      const other = { ...id, name: stringAt(entry, 'repository', 'name') ?? '' };
      const resolved = this.resolve(other, context, [...visited, key]);
      if ('failure' in resolved) return resolved;
      included.push('artifact' in resolved ? resolved.artifact : resolved.elsewhere);
    }
    const { artifact, fault } = this.packer.pack(fetched.artifact, { kind: id.kind, source, included });
    return fault && source ? failureOf(source, fault) : { artifact };
  }

  /** The working tree, as this source would pack it without the others that it includes. */
  artifactOf(source: Manifest | undefined): Artifact {
    const included = listAt(source?.body, 'spec', 'include').map(() => '');
    return this.packer.pack(this.own, { kind: source?.id.kind ?? GIT_REPOSITORY.kind, source, included }).artifact;
  }

  /** What a source fetches. */
  private filesOf(id: ObjectId, source: Manifest | undefined, context: SourceContext): ResolvedSource {
    const key = formatId(id);
    if (key === formatId(context.bootstrap)) return { artifact: this.own };
    const isOwn = source !== undefined && isThisRepository(source, context.lookup(context.bootstrap), this.checkout);
    const local = this.others.standIn(id, source, isOwn);
    if (local || isOwn) return { artifact: local ?? this.own };
    if (!source) return { elsewhere: `${key}, which this repository does not define` };
    const fetched = this.others.fetch(source, !context.isLate);
    if ('lacks' in fetched)
      return failureOf(source, { field: ['ref'], reason: `its repository has no ${fetched.lacks}` });
    return 'artifact' in fetched ? fetched : { elsewhere: key, ...fetched };
  }

  private generate(generator: Manifest, name: string, context: SourceContext, visited: string[]): ResolvedSource {
    const artifacts = artifactsOf(generator);
    const index = artifacts.findIndex((artifact) => stringAt(artifact, 'name') === name);
    const copies = listAt(artifacts[index], 'copy');
    const sources = new Map<string | undefined, Artifact | string>();
    for (const reference of listAt(generator.body, 'spec', 'sources')) {
      const id = sourceId(reference, generator.id);
      const resolved = this.resolve(id, context, visited);
      if ('failure' in resolved) return resolved;
      sources.set(stringAt(reference, 'alias'), 'artifact' in resolved ? resolved.artifact : formatId(id));
    }
    const excludesBelowFrom = context.flux !== undefined && behaves(context.flux, 'excludesBelowFrom');
    const inputs = [...sources.values(), excludesBelowFrom];
    const known = this.generated.get(copies);
    if (known?.inputs.every((input, i) => input === inputs[i])) return known.result;

    const sourceOf = (alias: string): Artifact | string => sources.get(alias) ?? `the unknown alias @${alias}`;
    const { artifact, failure } = generateArtifact(copies, sourceOf, excludesBelowFrom);
    const origin = originOfField(generator.origin, [
      'spec',
      'artifacts',
      index % listAt(generator.body, 'spec', 'artifacts').length,
      'copy',
      failure?.index ?? 0,
      'from',
    ]);
    if (failure && this.files.isPartial) return { elsewhere: generator.key };
    const finding = failure && buildFailure(origin, `Artifact ${name} is never made: ${failure.reason}.`);
    const result = finding
      ? { failure: { ...finding, object: generator.id } }
      : { artifact: { ...artifact, ...madeOf(inputs.filter((input) => typeof input === 'object')) } };
    this.generated.set(copies, { inputs, result });
    return result;
  }
}

function failureOf({ id, origin }: Manifest, { field, reason, hint }: PackingFault): ResolvedSource {
  const message = `${id.kind} ${id.name} never gets an artifact: ${reason}.`;
  return { failure: { ...buildFailure(originOfField(origin, ['spec', ...field]), message, hint), object: id } };
}
