/** A check that synth makes itself, since it concerns constructs or files, which rules do not see. */
export interface Check {
  readonly summary: string;
  /** No setting or waiver changes it: going on would lose something. */
  readonly fixed?: true;
}

export const SYNTH_CHECKS = {
  'unwritable-value': { summary: 'A value has no form in YAML, or a JSON patch cannot be applied.', fixed: true },
  'invalid-reference': { summary: 'A construct is given where Flux cannot follow a reference to it.', fixed: true },
  'order-cycle': { summary: 'Declared dependencies contradict each other, or what an object needs.', fixed: true },
  'chart-cycle': { summary: "Charts need each other's Namespaces or CRDs, so no order of their files works." },
  'duplicate-object': { summary: 'Charts outside a cluster make the same object twice.' },
  'generated-name': { summary: "An object's name follows its construct's path, so moving that deletes the object." },
  'dropped-value': {
    summary: "A foreign class leaves out a null or a patched field, or a chart's own toJson is not called.",
  },
  'kept-null': { summary: 'A null is written that cdk8s would have dropped.' },
  'dropped-namespace': { summary: 'A namespace that cdk8s would have written is left off a cluster-scoped object.' },
  'misplaced-variable': { summary: 'An object uses a variable that is not declared for its layer.' },
  'image-reset': { summary: 'Synth cannot tell which image a marked field is to keep.', fixed: true },
  'hand-edit': { summary: 'A generated file was changed by hand, and the app does not have that change.', fixed: true },
  'input-replaced': { summary: 'Synth would replace or delete a file that the app reads.', fixed: true },
  'unread-entry': { summary: "Flux was bootstrapped in another folder than the cluster's entry." },
  'path-conflict': { summary: 'Two things would be written to one place.', fixed: true },
  'foreign-file': { summary: 'A file that synth does not own, or a symbolic link, is in the way.', fixed: true },
  'output-overlap': {
    summary: 'The output folder, which `cdk8s synth` deletes, overlaps the committed tree.',
    fixed: true,
  },
  'layer-left': { summary: 'A committed layer has left the app, and `removed` does not name it.', fixed: true },
  'unprotected-move': {
    summary: 'Flux could delete data that the app still holds, since its protection is not committed.',
    fixed: true,
  },
  'cluster-moved': { summary: "A committed cluster's entry folder has changed.", fixed: true },
  'cluster-left': { summary: 'A cluster that was written earlier is not in the app, and is left alone.' },
  'unlisted-file': { summary: "A kustomization.yaml in a cluster's entry folder does not list synth's files." },
  'entry-duplicate': { summary: "Another file in a cluster's entry folder holds one of synth's objects." },
  'missing-resource': { summary: "A file or folder in a layer's `resources` is not there." },
  'ignored-file': { summary: 'Flux or git leaves out a file that synth writes.' },
} as const satisfies Record<string, Check>;

export type CheckId = keyof typeof SYNTH_CHECKS;

export function isFixed(rule: string): boolean {
  return Object.hasOwn(SYNTH_CHECKS, rule) && 'fixed' in SYNTH_CHECKS[rule as CheckId];
}
