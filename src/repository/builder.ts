import { jsonEquals, valueAt, type JsonValue } from '../core/json';
import type { Manifest } from '../core/manifest';
import type { Origin } from '../core/origin';
import type { Artifact } from './artifact';
import { startBuild, type Build } from './build';
import type { InputOptions } from './inputs';
import type { SourceFiles } from './source-file';
import { kustomized, type Steps } from './steps';

export interface BuildRequest {
  readonly kustomization: Manifest;
  readonly artifact: Artifact;
  readonly mergesImages?: boolean;
}

/** Builds Kustomizations, and remembers them for when a cluster is followed again. */
export class Builder {
  private readonly done = new Map<Origin, BuildRequest & { build: Build }>();

  constructor(
    readonly sourceFiles: SourceFiles,
    readonly options: Pick<InputOptions, 'network' | 'keepsGenerated'>,
  ) {}

  *buildAll(requests: readonly BuildRequest[]): Steps<Build[]> {
    const pending = requests.map((request) => {
      const known = this.done.get(request.kustomization.origin);
      const { artifact, mergesImages } = request;
      const isSame = known?.artifact === artifact && jsonEquals(settingsOf(known), settingsOf(request));
      const options = { artifact, mergesImages, sourceFiles: this.sourceFiles, ...this.options };
      const started = isSame ? { finish: () => known.build } : startBuild(request.kustomization, options);
      return { request, job: undefined, ...started };
    });
    const jobs = pending.flatMap(({ job }) => job ?? []);
    const outputs = yield* kustomized(jobs);
    let next = 0;
    return pending.map(({ request, job, finish }) => {
      const build = finish(job && outputs[next++]);
      this.done.set(request.kustomization.origin, { ...request, build });
      return build;
    });
  }

  *build(kustomization: Manifest, artifact: Artifact): Steps<Build> {
    const [build] = yield* this.buildAll([{ kustomization, artifact }]);
    return build as Build;
  }
}

function settingsOf({ kustomization: { body }, mergesImages = false }: BuildRequest): JsonValue {
  return [valueAt(body, 'spec') ?? null, mergesImages && valueAt(body, 'spec', 'images') !== undefined];
}
