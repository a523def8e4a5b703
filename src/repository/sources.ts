import { ARTIFACT_GENERATOR, BUCKET, EXTERNAL_ARTIFACT, GIT_REPOSITORY } from '../flux/kinds';
import type { Lookup } from '../flux/substitution-variables';
import type { Finding } from '../core/finding';
import { formatId, isKind, type ObjectId } from '../core/identity';
import { jsonEquals, listAt, objectAt, stringAt, valueAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import { memoize } from '../core/memoize';
import { repositoryArtifact, type Artifact, type Gap } from './artifact';
import { clampPath, textOf, typeOf, type Files } from './files';
import { generateArtifact } from './generated-artifact';
import { buildFailure, originOfField } from './problems';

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
}

export type ResolvedSource =
  { readonly artifact: Artifact } | { readonly elsewhere: string } | { readonly failure: Finding };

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

/** The ExternalArtifacts that an object makes. Looking one of them up gives its ArtifactGenerator. */
export function artifactsMadeBy({ id, body }: Manifest): ObjectId[] {
  if (!isKind(id, ARTIFACT_GENERATOR)) return [];
  const names = listAt(body, 'spec', 'artifacts').flatMap((artifact) => stringAt(artifact, 'name') ?? []);
  return names.map((name) => ({ ...id, ...EXTERNAL_ARTIFACT, name }));
}

/** One spelling for the SSH, HTTPS and scp-like addresses of a repository. */
export function repositoryKey(url: string): string {
  return url
    .toLowerCase()
    .replace(/^[\w+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?|^[^/@]+@([^/:]+):\/?/, (_, host, scp) => host ?? `${scp}/`)
    .replace(/(?:\.git)?\/*$/, '');
}

/** Decides which sources are this repository, and gives their artifacts. */
export class Sources {
  private readonly artifacts = new Map<string, Artifact>();
  private readonly generated = new WeakMap<object, { inputs: unknown[]; result: ResolvedSource }>();

  constructor(
    private readonly files: Files,
    private readonly checkout: Checkout,
  ) {}

  resolve(id: ObjectId, context: SourceContext, visited: readonly string[] = []): ResolvedSource {
    const key = formatId(id);
    const source = context.lookup(id);
    if (source && isKind(source.id, ARTIFACT_GENERATOR) && !visited.includes(key)) {
      return this.generate(source, id.name, context, [...visited, key]);
    }
    if (key === formatId(context.bootstrap)) return { artifact: this.artifactOf(source) };
    if (!source) return { elsewhere: `${key}, which this repository does not define` };
    if (!this.isThisRepository(source, context.lookup(context.bootstrap))) return { elsewhere: key };
    return { artifact: this.artifactOf(source) };
  }

  /** The working tree, as this source would pack it. */
  readonly artifactOf = memoize((source: Manifest | undefined): Artifact => {
    const spec = valueAt(source?.body, 'spec');
    const included = listAt(spec, 'include').map((entry): Gap => {
      const name = stringAt(entry, 'repository', 'name') ?? '';
      return { folder: clampPath(stringAt(entry, 'toPath') ?? name), source: `the included GitRepository ${name}` };
    });
    const options = {
      patterns: stringAt(spec, 'ignore'),
      bucket: source !== undefined && isKind(source.id, BUCKET),
      sparse: listAt(spec, 'sparseCheckout').flatMap((folder) => (typeof folder === 'string' ? clampPath(folder) : [])),
      gaps: [...included, ...this.absentSubmodules()],
    };
    const key = JSON.stringify(options);
    const artifact = this.artifacts.get(key) ?? repositoryArtifact(this.files, options);
    this.artifacts.set(key, artifact);
    return artifact;
  });

  private absentSubmodules(): Gap[] {
    if (typeOf(this.files, '.gitmodules') !== 'file') return [];
    return [...textOf(this.files.read('.gitmodules')).matchAll(/^\s*path\s*=\s*(.*\S)/gm)]
      .map(([, folder = '']) => ({ folder: clampPath(folder), source: 'a submodule that is not checked out' }))
      .filter(({ folder }) => this.files.list(folder).size === 0);
  }

  /** Another branch or tag of the same repository holds other files, so it counts as another source. */
  private isThisRepository(source: Manifest, bootstrap: Manifest | undefined): boolean {
    if (!isKind(source.id, GIT_REPOSITORY)) return false;
    const own = bootstrap && isKind(bootstrap.id, GIT_REPOSITORY) ? stringAt(bootstrap.body, 'spec', 'url') : undefined;
    const urls = [...(own === undefined ? [] : [own]), ...this.checkout().urls].map(repositoryKey);
    if (!urls.includes(repositoryKey(stringAt(source.body, 'spec', 'url') ?? ''))) return false;
    const revision = revisionOf(source);
    if (bootstrap && own !== undefined) return jsonEquals(revision, revisionOf(bootstrap));
    return typeof revision === 'string' && this.checkout().branches.includes(revision);
  }

  private generate(generator: Manifest, name: string, context: SourceContext, visited: string[]): ResolvedSource {
    const artifacts = listAt(generator.body, 'spec', 'artifacts');
    const index = artifacts.findIndex((artifact) => stringAt(artifact, 'name') === name);
    const copies = listAt(artifacts[index], 'copy');
    const sources = new Map<string | undefined, Artifact | string>();
    for (const reference of listAt(generator.body, 'spec', 'sources')) {
      const id = sourceId(reference, generator.id);
      const resolved = this.resolve(id, context, visited);
      sources.set(stringAt(reference, 'alias'), 'artifact' in resolved ? resolved.artifact : formatId(id));
    }
    const inputs = [...sources.values()];
    const known = this.generated.get(copies);
    if (known?.inputs.every((input, i) => input === inputs[i])) return known.result;

    const sourceOf = (alias: string): Artifact | string => sources.get(alias) ?? `the unknown alias @${alias}`;
    const { artifact, failure } = generateArtifact(copies, sourceOf);
    const origin = originOfField(generator.origin, ['spec', 'artifacts', index, 'copy', failure?.index ?? 0, 'from']);
    if (failure && this.files.isPartial) return { elsewhere: generator.key };
    const finding = failure && buildFailure(origin, `Artifact ${name} is never made: ${failure.reason}.`);
    const result = finding ? { failure: { ...finding, object: generator.id } } : { artifact };
    this.generated.set(copies, { inputs, result });
    return result;
  }
}

/** A branch's name, or the whole `ref` if it pins something else. */
function revisionOf({ body }: Manifest): JsonValue {
  const { branch = 'master', ...others } = objectAt(body, 'spec', 'ref') ?? {};
  const named = /^refs\/heads\/(.+)/.exec(stringAt(others, 'name') ?? '')?.[1];
  if (named !== undefined && others.commit === undefined) return named;
  return Object.keys(others).length > 0 ? others : branch;
}
