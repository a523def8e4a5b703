import * as path from 'node:path';
import { adopt, type AdoptOptions } from '../../src';
import { readFiles, tempDir } from './files';

export const SEALED = `# kept as it is
apiVersion: v1
kind: Secret
metadata: {name: token,   namespace: flux-system}
stringData:
    token: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
sops:
    mac: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
    encrypted_regex: ^(data|stringData)$
`;

/** Adopts a repository of these files. */
export async function adoptFiles(files: Record<string, string>, options: Partial<AdoptOptions> = {}) {
  const root = tempDir(files);
  const result = await adopt({ root, output: path.join(tempDir(), 'project'), fluxcdk: '0.1.0', ...options });
  return { root, result, project: readFiles(result.output) };
}
