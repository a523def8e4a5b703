import type { Finding } from '../../core/finding';
import type { ObjectId } from '../../core/identity';

export interface ConvertOptions {
  /**
   * Files and folders of CRDs, whose kinds then get typed classes.
   * @default only the bundled kinds, and those whose CRDs are among the objects
   */
  readonly crds?: readonly string[];
  /**
   * Rewrites Flux's old API versions to the newest.
   * @default false: they are kept
   */
  readonly upgrade?: boolean;
}

export interface AdoptOptions extends ConvertOptions {
  /**
   * For each cluster, the folder that Flux syncs.
   * @default each `clusters/*`
   */
  readonly entries?: readonly string[];
  /**
   * The root of Flux's source.
   * @default the top of the git work tree
   */
  readonly root?: string;
  /** A new or empty folder for the project. */
  readonly output: string;
  /**
   * What package.json is to say for `fluxcdk`: anything that npm takes.
   * @default where the running copy came from, or else that copy, packed into `vendor/`
   */
  readonly fluxcdk?: string;
  /** Hears of each stage as it starts. */
  readonly onProgress?: (stage: string) => void;
}

/** Something about one object, or one layer, of one cluster. */
export interface AdoptNote {
  readonly cluster?: string;
  readonly layer?: string;
  readonly object?: ObjectId;
  readonly field?: string;
  /** It never holds a Secret's value. */
  readonly message: string;
}

export interface UpgradeNotes {
  readonly changes: readonly AdoptNote[];
  /** What has no equivalent, or needs a decision. */
  readonly losses: readonly AdoptNote[];
}

export interface AdoptResult {
  /** Whether each cluster gets the same objects after the switch, but for `allowed` and `upgrades`. */
  readonly proven: boolean;
  /** The absolute path of the project. */
  readonly output: string;
  /** What the proof compared. */
  readonly clusters: readonly { readonly name: string; readonly layers: number; readonly objects: number }[];
  /** Where the proof fails. */
  readonly differences: readonly AdoptNote[];
  /** The paths, and the overlay settings that are now part of the objects. */
  readonly allowed: readonly AdoptNote[];
  /** What stays YAML, and why. */
  readonly carried: readonly AdoptNote[];
  readonly upgrades: UpgradeNotes;
  /** Faults that the repository already had. The code waives each. */
  readonly waived: readonly Finding[];
  /** The warnings of the first synth, and the defaults and dependencies that were not added. */
  readonly findings: readonly Finding[];
  /** Paths below the repository's root. */
  readonly files: {
    /** The repository's own, which the project's replace in the first commit. */
    readonly replaced: readonly string[];
    /** What nothing reads any more. The second commit deletes them. */
    readonly obsolete: readonly string[];
  };
  /** The switch, in order. */
  readonly steps: readonly string[];
}

export interface ConvertResult {
  /** A TypeScript module. It is empty if there is an error among the findings. */
  readonly code: string;
  readonly findings: readonly Finding[];
  readonly upgrades: UpgradeNotes;
}
