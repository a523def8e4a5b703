// The names that kustomize takes for a folder's own file, in the order in which it tries them.
// RecognizedKustomizationFileNames in https://github.com/kubernetes-sigs/kustomize/blob/api/v0.21.1/api/konfig/general.go
export const KUSTOMIZATION_FILES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
