import { defineRule } from '../rule';

export const yamlSyntax = defineRule({ id: 'yaml-syntax', summary: 'A document is not valid YAML.' });
export const yamlLimit = defineRule({
  id: 'yaml-limit',
  summary: 'A document is too large, too deep or too full of aliases to be read.',
});
export const yamlTag = defineRule({
  id: 'yaml-tag',
  summary: 'A value starts with `!`, so its first word is dropped.',
});
export const duplicateKey = defineRule({ id: 'duplicate-key', summary: 'A key appears twice in a map.' });
export const helmTemplate = defineRule({
  id: 'helm-template',
  summary: 'A file is a template that has not been rendered.',
});
export const notAManifest = defineRule({ id: 'not-a-manifest', summary: 'A document is not a Kubernetes object.' });
export const unreadableFile = defineRule({
  id: 'unreadable-file',
  summary: 'A file or folder cannot be opened, is too large, or is not UTF-8 text.',
});
