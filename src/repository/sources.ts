import {
  ARTIFACT_GENERATOR,
  EXTERNAL_ARTIFACT,
  GIT_REPOSITORY,
  HELM_CHART,
  HELM_RELEASE,
  KUSTOMIZATION,
} from '../flux/kinds';
import { artifactsOf } from '../flux/generated-artifacts';
import type { Lookup } from '../flux/substitution-variables';
import type { Finding } from '../core/finding';
import { formatId, isKind, type ObjectId } from '../core/identity';
import { jsonEquals, listAt, objectAt, stringAt, valueAt, type JsonValue } from '../core/json';
import { isUnknown, type Manifest } from '../core/manifest';
import { memoize } from '../core/memoize';
import type { FluxModel } from '../core/platform';
import { displayPath } from '../core/system/paths';
import { GITMODULES } from '../core/system/submodules';
import { artifactAt, madeOf, type Artifact, type StandIn } from './artifact';
import { typeOf, type Files } from './files';
import { generateArtifact } from './generated-artifact';
import { addressOf, remoteOf, repositoryKey } from './other-sources/address';
import type { SourceFolders } from './other-sources/folders';
import type { Remotes } from './other-sources/remotes';
import { PACKING_FIELDS, SUBMODULE_FIELDS, pack, type Packing, type PackingFault } from './packing';
import { buildFailure, originOfField } from './problems';
import type { SubmoduleReader } from './submodules';

/** What is known of the clone that is being read. Git is asked only once a second source comes up. */
export type Checkout = () => {
  readonly urls: readonly string[];
  /** The branches that the working tree may stand for. */
  readonly branches: readonly string[];
};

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

interface Fetched {
  readonly artifact: Artifact;
  readonly standIn?: StandIn;
}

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

/** Where the files of other sources may come from. */
export interface OtherSources {
  readonly folders?: SourceFolders;
  /** Only with `--network`. */
  readonly remotes?: Remotes;
}

/** Gives each source's artifact: from this repository, from a folder that stands for it, or from its server. */
export class Sources {
  private readonly own: Artifact;
  private readonly packed = new Map<string, ReturnType<typeof pack>>();
  private count = 0;
  private readonly numberOf = memoize<number, Artifact | string>(() => this.count++);
  private readonly generated = new WeakMap<object, { inputs: unknown[]; result: ResolvedSource }>();

  constructor(
    private readonly files: Files,
    private readonly checkout: Checkout,
    private readonly others: OtherSources = {},
  ) {
    this.own = artifactAt(files);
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
    const { artifact, fault } = this.pack(fetched, id.kind, source, included);
    return fault && source ? failureOf(source, fault) : { artifact };
  }

  /** The working tree, as this source would pack it without the others that it includes. */
  artifactOf(source: Manifest | undefined): Artifact {
    const included = listAt(source?.body, 'spec', 'include').map(() => '');
    return this.pack({ artifact: this.own }, source?.id.kind ?? GIT_REPOSITORY.kind, source, included).artifact;
  }

  /** Builds are remembered by their artifact, so the same settings have to give the very same one. */
  private pack(
    { artifact, standIn }: Fetched,
    kind: string,
    source: Manifest | undefined,
    included: Packing['included'],
  ) {
    const spec = valueAt(source?.body, 'spec');
    const fields = [...PACKING_FIELDS, ...(typeOf(artifact, GITMODULES) ? SUBMODULE_FIELDS : [])];
    const settings = fields.map((field) => [valueAt(spec, field), !!source && isUnknown(source, ['spec', field])]);
    const parts = [artifact, ...included].map(this.numberOf);
    const key = JSON.stringify([kind, standIn, parts, settings]);
    const files = standIn ? { ...artifact, standIns: [standIn] } : artifact;
    const result = this.packed.get(key) ?? pack(files, { kind, source, included, readSubmodule: this.readSubmodule });
    this.packed.set(key, result);
    return result;
  }

  /** What a source fetches. */
  private filesOf(id: ObjectId, source: Manifest | undefined, context: SourceContext): Fetched | ResolvedSource {
    const key = formatId(id);
    if (key === formatId(context.bootstrap)) return { artifact: this.own };
    const isOwn = source !== undefined && this.isThisRepository(source, context.lookup(context.bootstrap));
    const url = stringAt(source?.body, 'spec', 'url');
    const { folders, remotes } = this.others;
    const given = folders?.find(id, isOwn ? undefined : url);
    const local = given && folders?.read(given.folder);
    if (local) return { artifact: local, standIn: { ...given, address: source ? addressOf(source) : key } };
    if (isOwn) return { artifact: this.own };
    if (!source) return { elsewhere: `${key}, which this repository does not define` };

    const remote = remoteOf(source);
    const fetched = remote && remotes?.get(remote, !context.isLate);
    if (!fetched) return { elsewhere: key, why: given && `whose folder ${displayPath(given.folder)} does not exist` };
    if ('lacks' in fetched)
      return failureOf(source, { field: ['ref'], reason: `its repository has no ${fetched.lacks}` });
    return 'problem' in fetched ? { elsewhere: key, why: `which could not be fetched: ${fetched.problem}` } : fetched;
  }

  private readonly readSubmodule: SubmoduleReader = (url, commit) => {
    const { folders, remotes } = this.others;
    const given = folders?.find(undefined, url);
    const local = given && folders?.read(given.folder);
    if (local) return { ...local, standIns: [{ ...given, address: `${repositoryKey(url)} ${commit}` }] };
    const fetched = commit === undefined ? undefined : remotes?.get({ url, ref: { commit } });
    if (!fetched || 'artifact' in fetched) return fetched?.artifact;
    return 'lacks' in fetched ? ', nor in its repository' : `, and could not be fetched: ${fetched.problem}`;
  };

  /** Another branch or tag of the same repository holds other files, so it counts as another source. */
  private isThisRepository(source: Manifest, bootstrap: Manifest | undefined): boolean {
    if (!isKind(source.id, GIT_REPOSITORY))
      return bootstrap?.id.kind === source.id.kind && addressOf(bootstrap) === addressOf(source);
    const own = bootstrap && isKind(bootstrap.id, GIT_REPOSITORY) ? stringAt(bootstrap.body, 'spec', 'url') : undefined;
    const urls = [...(own === undefined ? [] : [own]), ...this.checkout().urls].map(repositoryKey);
    if (!urls.includes(repositoryKey(stringAt(source.body, 'spec', 'url') ?? ''))) return false;
    const revision = revisionOf(source);
    if (bootstrap && own !== undefined) return jsonEquals(revision, revisionOf(bootstrap));
    return typeof revision === 'string' && this.checkout().branches.includes(revision);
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
    const inputs = [...sources.values()];
    const known = this.generated.get(copies);
    if (known?.inputs.every((input, i) => input === inputs[i])) return known.result;

    const sourceOf = (alias: string): Artifact | string => sources.get(alias) ?? `the unknown alias @${alias}`;
    const { artifact, failure } = generateArtifact(copies, sourceOf);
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
      : { artifact: { ...artifact, ...madeOf(inputs.filter((input) => typeof input !== 'string')) } };
    this.generated.set(copies, { inputs, result });
    return result;
  }
}

function failureOf({ id, origin }: Manifest, { field, reason, hint }: PackingFault): ResolvedSource {
  const message = `${id.kind} ${id.name} never gets an artifact: ${reason}.`;
  return { failure: { ...buildFailure(originOfField(origin, ['spec', ...field]), message, hint), object: id } };
}

/** A branch's name, or the whole `ref` if it pins something else. */
function revisionOf({ body }: Manifest): JsonValue {
  const { branch = 'master', ...others } = objectAt(body, 'spec', 'ref') ?? {};
  const named = /^refs\/heads\/(.+)/.exec(stringAt(others, 'name') ?? '')?.[1];
  if (named !== undefined && others.commit === undefined) return named;
  return Object.keys(others).length > 0 ? others : branch;
}
