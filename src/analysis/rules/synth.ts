// The checks that synth makes itself, since they concern constructs or files, which rules do not see.
import { defineRule } from '../../core/rule';

export { duplicateObject } from './convergence/duplicate-object';

export const unwritableValue = defineRule({
  id: 'unwritable-value',
  summary: 'A value has no form in YAML, or a JSON patch cannot be applied.',
  fixed: true,
});
export const invalidReference = defineRule({
  id: 'invalid-reference',
  summary: 'A construct is given where Flux cannot follow a reference to it.',
  fixed: true,
});
export const orderCycle = defineRule({
  id: 'order-cycle',
  summary: 'Declared dependencies contradict each other, or what an object needs.',
  fixed: true,
});
export const chartCycle = defineRule({
  id: 'chart-cycle',
  summary: "Charts need each other's Namespaces or CRDs, so no order of their files works.",
});
export const generatedName = defineRule({
  id: 'generated-name',
  summary: "An object's name follows its construct's path, so moving that deletes the object.",
});
export const droppedValue = defineRule({
  id: 'dropped-value',
  summary: "A foreign class leaves out a null or a patched field, or a chart's own toJson is not called.",
});
export const keptNull = defineRule({ id: 'kept-null', summary: 'A null is written that cdk8s would have dropped.' });
export const droppedNamespace = defineRule({
  id: 'dropped-namespace',
  summary: 'A namespace that cdk8s would have written is left off a cluster-scoped object.',
});
export const unpinnedChart = defineRule({
  id: 'unpinned-chart',
  summary: 'A chart has no version, or its cluster pins versions and the lock has none for it.',
});
export const misplacedVariable = defineRule({
  id: 'misplaced-variable',
  summary: 'An object uses a variable that is not declared for its layer.',
});
export const imageReset = defineRule({
  id: 'image-reset',
  summary: 'Synth cannot tell which image a marked field is to keep.',
  fixed: true,
});
export const handEdit = defineRule({
  id: 'hand-edit',
  summary: 'A generated file was changed by hand, and the app does not have that change.',
  fixed: true,
});
export const inputReplaced = defineRule({
  id: 'input-replaced',
  summary: 'Synth would replace or delete a file that the app reads.',
  fixed: true,
});
export const unreadEntry = defineRule({
  id: 'unread-entry',
  summary: "Flux was bootstrapped in another folder than the cluster's entry.",
});
export const pathConflict = defineRule({
  id: 'path-conflict',
  summary: 'Two things would be written to one place.',
  fixed: true,
});
export const foreignFile = defineRule({
  id: 'foreign-file',
  summary: 'A file that synth does not own, or a symbolic link, is in the way.',
  fixed: true,
});
export const outputOverlap = defineRule({
  id: 'output-overlap',
  summary: 'The output folder, which `cdk8s synth` deletes, overlaps the committed tree.',
  fixed: true,
});
export const layerLeft = defineRule({
  id: 'layer-left',
  summary: 'A committed layer has left the app, and `removed` does not name it.',
  fixed: true,
});
export const unprotectedMove = defineRule({
  id: 'unprotected-move',
  summary: 'Flux could delete what the app still holds, since the first commit of the safe route is missing.',
  fixed: true,
});
export const clusterMoved = defineRule({
  id: 'cluster-moved',
  summary: "A committed cluster's entry folder has changed.",
  fixed: true,
});
export const clusterLeft = defineRule({
  id: 'cluster-left',
  summary: 'A cluster that was written earlier is not in the app, and is left alone.',
});
export const unlistedFile = defineRule({
  id: 'unlisted-file',
  summary: "A kustomization.yaml in a cluster's entry folder does not list synth's files.",
});
export const missingResource = defineRule({
  id: 'missing-resource',
  summary: "A file or folder in a layer's `resources` is not there.",
});
export const ignoredFile = defineRule({
  id: 'ignored-file',
  summary: 'Flux or git leaves out a file that synth writes.',
});
export const drift = defineRule({
  id: 'drift',
  summary: 'With `--check`: a committed file differs from what the app gives.',
  fixed: true,
});
