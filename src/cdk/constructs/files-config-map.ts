import type { Construct } from 'constructs';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { ConfigMap } from '../../../imports/k8s-common';
import { FluxcdkError, codeOf, messageOf } from '../../core/errors';
import { compareText } from '../../core/identity';
import { kustomizeHash } from '../../flux/generated-name';
import { literal, markPlaceholder } from '../resource/marks';
import type { ObjectMeta } from '../resource/resource';
import { displayPath } from '../../core/system/paths';
import { utf8Of } from '../../core/system/read';
import { findUnsafe } from '../../core/yaml/unsafe';
import { checkProps, type Forms } from './known-props';
import { inputReader, unignored } from './read-files';

export interface FilesConfigMapProps {
  /**
   * Files and folders, or a map from each key to its file. A folder gives the files directly in it, but for hidden
   * ones and those that git ignores. A relative path starts at the working directory.
   */
  readonly files?: readonly string[] | { readonly [key: string]: string };
  /**
   * Keys with their text, beside the files or in their place.
   * @default none
   */
  readonly literals?: { readonly [key: string]: string };
  /**
   * Ends the name with a hash of the content, so that Pods that mount it restart when it changes. References by
   * construct, and its `name`, follow. With `'kustomize'` it is the hash that `configMapGenerator` gives.
   * @default false
   */
  readonly hash?: boolean | 'kustomize';
  /**
   * Lets Flux substitute `${NAME}` in the files.
   * @default false: they arrive as they are
   */
  readonly substitute?: boolean;
  readonly immutable?: boolean;
  readonly metadata?: ObjectMeta;
}

const PROPS: Forms<FilesConfigMapProps> = {
  files: 'any',
  literals: 'map',
  hash: 'any',
  substitute: 'flag',
  immutable: 'any',
  metadata: 'map',
};

/** A ConfigMap of files. Those that YAML cannot carry as text go in `binaryData`. */
export class FilesConfigMap extends ConfigMap {
  constructor(scope: Construct, id: string, props: FilesConfigMapProps) {
    const owner = `FilesConfigMap ${id}`;
    checkProps(owner, props, PROPS, {
      required: props?.literals ? [] : ['files'],
      open: new.target !== FilesConfigMap,
    });
    const { files = [], literals = {}, hash = false, substitute, metadata, immutable } = props;
    if (typeof files !== 'object') throw new FluxcdkError(`${owner}: \`files\` has to be a list or an object.`);
    if (typeof hash !== 'boolean' && hash !== 'kustomize')
      throw new FluxcdkError(`${owner}: \`hash\` has to be true, false or 'kustomize'.`);
    const entries = readEntries(scope, id, files);
    for (const [key, text] of Object.entries(literals).sort(([a], [b]) => compareText(a, b))) {
      if (typeof text !== 'string') throw new FluxcdkError(`${owner}: the literal ${key} has to be a string.`);
      if (entries.some(([other]) => other === key)) throw new FluxcdkError(`${owner}: ${key} is a file and a literal.`);
      entries.push([key, Buffer.from(text)]);
    }
    const texts: [string, string][] = [];
    const binaryData: [string, string][] = [];
    const digest = createHash('sha256');
    for (const [key, content] of entries) {
      digest.update(`${key}\0${content.length}\0`).update(content);
      const text = content.includes(0) ? undefined : utf8Of(content);
      if (text === undefined || findUnsafe({ text }).length > 0) binaryData.push([key, content.toString('base64')]);
      else texts.push([key, text]);
    }

    const suffix = hash === 'kustomize' ? kustomizeHash(texts, binaryData) : digest.digest('hex').slice(0, 10);
    const data = texts.map(([key, text]) => [key, substitute ? markPlaceholder(text) : literal(text)] as const);
    super(scope, id, {
      immutable,
      metadata: { ...metadata, name: (metadata?.name ?? id) + (hash ? `-${suffix}` : '') },
      ...(data.length > 0 && { data: Object.fromEntries(data) }),
      ...(binaryData.length > 0 && { binaryData: Object.fromEntries(binaryData) }),
    });
  }
}

function readEntries(
  scope: Construct,
  id: string,
  files: NonNullable<FilesConfigMapProps['files']>,
): [string, Buffer][] {
  try {
    const given: [string | undefined, string][] = Array.isArray(files)
      ? files.map((each: string) => [undefined, each])
      : Object.entries(files as Record<string, string>);
    const entries = given.flatMap(([key, place]) => {
      const read = inputReader(scope, place);
      const found = key === undefined ? filesAt(place) : unignored([place]);
      return found.map((file) => ({ key: key ?? path.basename(file), file, content: read(file) }));
    });
    entries.sort((a, b) => compareText(a.key, b.key));
    return entries.map(({ key, file, content }, index) => {
      const previous = entries[index - 1];
      if (key !== previous?.key) return [key, content];
      throw new Error(`${displayPath(previous.file)} and ${displayPath(file)} would share a key`);
    });
  } catch (error) {
    const { path: file = (error as { file?: string }).file } = error as { path?: string };
    const cause = codeOf(error) === 'ENOENT' ? `there is no ${file}` : messageOf(error).replace(/\.$/, '');
    throw new FluxcdkError(`The files of ConfigMap ${id} cannot be read: ${cause}.`, { cause: error });
  }
}

function filesAt(given: string): string[] {
  if (!fs.statSync(given).isDirectory()) return unignored([given]);
  const names = fs.readdirSync(given).filter((name) => !name.startsWith('.'));
  if (names.length === 0) throw new Error(`${displayPath(given)} is empty`);
  const files = unignored(names.map((name) => path.join(given, name)));
  const folder = files.find((file) => fs.statSync(file).isDirectory());
  if (folder === undefined) return files;
  throw new Error(
    `${displayPath(folder)} is a folder, and a key cannot hold a slash. List the files, or map keys to them`,
  );
}
