/** Where a Flux repository is, and how far to look for its sources. */
export interface RepositoryOptions {
  /**
   * The root of Flux's source, against which each `spec.path` resolves. It may be a folder of the git repository.
   * @default the top of the git work tree
   */
  readonly root?: string;
  /**
   * For each cluster, the folder that Flux syncs, from the working directory or from the root.
   * @default each `clusters/*`
   */
  readonly entries?: readonly string[];
  /**
   * Fetches remote bases, other sources, and charts that are not in the lock or the cache.
   * @default false
   */
  readonly network?: boolean;
  /**
   * Folders that stand for other sources, by URL or by `Kind/namespace/name`.
   * @default only `fluxcdk.sources` of the nearest `cdk8s.yaml`
   */
  readonly sources?: Readonly<Record<string, string>>;
}
