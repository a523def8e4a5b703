// Every limit is stated in docs/limits.md.

export const MAX_FILE_BYTES = 128 * 1024 * 1024;
/** What one outside program may print. */
export const MAX_OUTPUT_BYTES = 1024 * 1024 * 1024;

/** The objects that one Kustomization's folder stands for, with each base counted as often as it is used. */
export const MAX_BUILD_OBJECTS = 100_000;
/** The overlays and bases of one build, counted likewise. */
export const MAX_BUILD_FOLDERS = 10_000;
/** Overlays on top of each other. */
export const MAX_NESTING = 100;
/** How often one folder may come up in a chain of Kustomizations that apply each other. */
export const MAX_REPEATS = 5;
/** The Flux Kustomizations of one cluster. */
export const MAX_KUSTOMIZATIONS = 10_000;

/** How long one run of an outside program may take, in seconds. */
export const PROGRAM_SECONDS: Readonly<Record<string, number>> = {
  git: 120,
  flux: 120,
  kustomize: 300,
  helm: 300,
  kubectl: 600,
};
/** For any other program, which is the user's app or npm. */
export const OTHER_PROGRAM_SECONDS = 1800;
