import type { ObjectId } from './identity';

/** Which objects one copy of a controller reconciles. */
export interface Watch {
  /** `--watch-label-selector`. */
  readonly selector?: string;
  /** Its own, under `--watch-all-namespaces=false`. */
  readonly namespace?: string;
}

/** The arguments of one of Flux's controllers that change a verdict. */
export interface ControllerFlags {
  readonly noCrossNamespaceRefs?: boolean;
  readonly noRemoteBases?: boolean;
  /** The account that a Kustomization or a HelmRelease acts as, in its own namespace, when it names none. */
  readonly defaultServiceAccount?: string;
  /** `--custom-apply-stage-kinds`, each as `group/Kind`. */
  readonly customStage?: readonly string[];
  /** The feature gates that are set. */
  readonly gates?: Readonly<Record<string, boolean>>;
  /** One for the controller and each of its shards, unless one of them watches everything. */
  readonly watches?: readonly Watch[];
  /** The Deployment or the instance that shows all of its arguments. Without one it may have more. */
  readonly shownBy?: ObjectId;
}

/** By the name of a controller's Deployment, such as `helm-controller`. */
export type FluxFlags = Readonly<Record<string, ControllerFlags>>;
