/** An `AbortSignal`, described so that a project needs neither the DOM's types nor Node's. */
export interface AbortSignalLike {
  readonly aborted: boolean;
  readonly reason?: unknown;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** The cluster that a call talks to. */
export interface KubeContext {
  readonly name: string;
  readonly server: string;
  /** Where an object with no namespace goes. */
  readonly namespace: string;
}

/** How to reach a cluster through `kubectl`. */
export interface ConnectionOptions {
  /**
   * The path of a kubeconfig file.
   * @default - `KUBECONFIG`, else `~/.kube/config`
   */
  readonly kubeconfig?: string;
  /** @default - the kubeconfig's current context */
  readonly context?: string;
  /**
   * The limit for the whole call, as a duration such as `90s` or `1h30m`. `0` means no limit.
   * @default - `5m` for `apply`, `1m` for `status`
   */
  readonly timeout?: string;
  readonly signal?: AbortSignalLike;
}
