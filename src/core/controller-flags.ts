/** The arguments of one of Flux's controllers that change a verdict. */
export interface ControllerFlags {
  readonly noCrossNamespaceRefs?: boolean;
  readonly noRemoteBases?: boolean;
  /** The account that a Kustomization or a HelmRelease acts as, in its own namespace, when it names none. */
  readonly defaultServiceAccount?: string;
  /** `--custom-apply-stage-kinds` names Role, so Roles are applied before their bindings. */
  readonly appliesRolesFirst?: boolean;
  /** The feature gate `DefaultToRetryOnFailure`. */
  readonly retriesOnFailure?: boolean;
}

/** By the name of a controller's Deployment, such as `helm-controller`. */
export type FluxFlags = Readonly<Record<string, ControllerFlags>>;
