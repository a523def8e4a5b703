/** An entry of the lock that is, or with `check` would be, another. */
export interface LockChange {
  readonly change: 'added' | 'changed' | 'removed';
  /** Its address, or its path in the repository. */
  readonly chart: string;
  /** The cluster's folder and the HelmRelease, or `import`. */
  readonly user: string;
  /** A chart of the repository has no version in the lock. */
  readonly before?: string;
  readonly after?: string;
}

export interface LockNote {
  /** A HelmRelease or a layer, and its place. */
  readonly subject: string;
  readonly message: string;
}
