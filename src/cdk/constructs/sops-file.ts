import type { ApiObject } from 'cdk8s';
import { Construct } from 'constructs';
import { FluxcdkError, codeOf, messageOf } from '../../core/errors';
import { isEncrypted } from '../../core/manifest';
import { placementOf } from '../resource/identify';
import { addTraits } from '../resource/traits';
import { safeName } from '../../output/file-names';
import { displayPath } from '../../core/system/paths';
import { substitutedSecret } from '../../analysis/rules/production/substituted-secret';
import { checkProps, freeId } from './known-props';
import { inputReader, unignored } from './read-files';
import { addObjects } from './read-objects';

const ENCRYPT = "`sops encrypt --encrypted-regex '^(data|stringData)$' --in-place`";

export interface SopsFileProps {
  /** A manifest that SOPS encrypted. A relative path starts at the working directory. */
  readonly path: string;
  /**
   * Whether its encrypted text uses post-build variables. With `true`, its layer gets all that are declared for it.
   * @default false; a layer with a `postBuild` of its own needs an answer
   */
  readonly substitute?: boolean;
}

/**
 * An encrypted file, copied byte for byte into its layer, which gets the cluster's `decryption`. Nothing is added to
 * its objects, not even a namespace: any change would break the file's MAC. Refer to them with `ref(file)`.
 */
export class SopsFile extends Construct {
  readonly apiObjects: readonly ApiObject[];

  constructor(scope: Construct, id: string, props: SopsFileProps) {
    // Its own kind of id, like a generated class, so that it can be named after the app that uses it.
    super(scope, freeId('SopsFile', scope, `SopsFile:${id}`));
    checkProps(
      `SopsFile ${id}`,
      props,
      { path: 'text', substitute: 'flag' },
      { required: ['path'], open: new.target !== SopsFile },
    );
    if (!placementOf(this)) throw new FluxcdkError(`SopsFile ${id} has to be inside a Layer, which decrypts it.`);

    const file = displayPath(props.path);
    const content = readSopsFile(this, file);
    const { readManifests } = require('../../core/yaml/manifests') as typeof import('../../core/yaml/manifests');
    const read = readManifests(content, file, { dialect: 'kustomize' });
    this.apiObjects = addObjects(this, read);
    if (!read.manifests.some(({ body }) => isEncrypted(body))) {
      throw new FluxcdkError(`${file} is not encrypted. Before it is committed, run ${ENCRYPT} on it.`);
    }
    if (read.manifests.some(({ key }) => key.includes('ENC['))) {
      throw new FluxcdkError(
        `${file} has its kind or name encrypted too, so its objects cannot be told. Decrypt it, and run ${ENCRYPT}.`,
      );
    }

    const stem = [read.manifests[0]?.id.namespace ?? [], id].flat();
    const copiedIn = { name: `${safeName(...stem)}.sops.yaml`, content, substitute: props.substitute };
    const reason = 'It uses variables.';
    if (props.substitute) addTraits(this, { waivers: [{ rule: substitutedSecret.id, reason }] });
    read.manifests.forEach(({ id: { namespace }, body }, index) => {
      const object = this.apiObjects[index] as ApiObject;
      addTraits(object, { copiedIn });
      Object.assign(object.metadata, { namespace });
      object.toJson = () => body;
    });
  }
}

function readSopsFile(scope: Construct, file: string): Uint8Array {
  try {
    const content = inputReader(scope, file)(file);
    unignored([file]);
    return content;
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error).replace(/\.$/, '');
    throw new FluxcdkError(`The SOPS file ${file} cannot be read: ${cause}.`, { cause: error });
  }
}
