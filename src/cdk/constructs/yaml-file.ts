import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { mapTemplates } from '../../flux/substitution-object';
import { FluxcdkError, codeOf, messageOf } from '../../core/errors';
import type { JsonObject } from '../../core/json';
import { isEncrypted, type Manifest } from '../../core/manifest';
import { formatOrigin } from '../../core/origin';
import { literal, markPlaceholder } from '../resource/marks';
import { displayPath } from '../../core/system/paths';
import { findFiles } from '../../core/yaml/files';
import type { ReadManifests } from '../../core/yaml/manifests';
import { checkProps, freeId } from './known-props';
import { inputReader, unignored } from './read-files';
import { addObjects } from './read-objects';

export interface YamlFileProps {
  /** A YAML or JSON file, or a folder of them. A relative path starts at the working directory. */
  readonly path: string;
  /**
   * Whether its `${…}` and `$$` are meant for Flux, as in a `placeholder()`, or arrive as they are, as in a `literal()`.
   * @default declared variables are filled in, and what could be meant either way is refused
   */
  readonly substitute?: boolean;
}

/**
 * The objects in existing YAML, read as Flux reads them. cdk8s's `Include` turns `12:30:45` and `on` into a
 * number and a boolean, and drops image markers; this does not.
 */
export class YamlFile extends Construct {
  readonly apiObjects: readonly ApiObject[];

  constructor(scope: Construct, id: string, props: YamlFileProps) {
    super(scope, freeId('YamlFile', scope, id));
    checkProps(
      `YamlFile ${id}`,
      props,
      { path: 'text', substitute: 'flag' },
      { required: ['path'], open: new.target !== YamlFile },
    );
    const read = readYaml(this, props.path);
    const encrypted = read.manifests.find(({ body }) => isEncrypted(body));
    if (encrypted) {
      throw new FluxcdkError(
        `${formatOrigin(encrypted.origin)} is encrypted. Use a SopsFile, which copies it byte for byte.`,
      );
    }
    const mark = props.substitute ? markPlaceholder : literal;
    const marked = ({ body }: Manifest): JsonObject => mapTemplates(body, (text) => mark(text));
    const manifests =
      props.substitute === undefined ? read.manifests : read.manifests.map((each) => ({ ...each, body: marked(each) }));
    this.apiObjects = addObjects(this, { ...read, manifests });
  }
}

function readYaml(scope: Construct, given: string): ReadManifests {
  const { readManifests } = require('../../core/yaml/manifests') as typeof import('../../core/yaml/manifests');
  if (!fs.existsSync(given)) throw new FluxcdkError(`There is no file or folder ${given}.`);
  const files = findFiles(path.resolve(given), (file, error) => {
    throw new FluxcdkError(`${displayPath(file)} cannot be read: ${codeOf(error) ?? messageOf(error)}.`);
  });
  const read = inputReader(scope, given);
  const all = unignored(files).map((file) => readManifests(read(file), displayPath(file), { dialect: 'kustomize' }));
  return { manifests: all.flatMap(({ manifests }) => manifests), findings: all.flatMap(({ findings }) => findings) };
}
