import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import * as path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { readFiles, tempDir } from '../../support/files';
import { run } from '../../support/run';

const REMOTE = /^(\s*-\s+["']?)((?:[\w.-]+=)?)(https?:\/\/[^\s"']+)/gm;

/** A copy of some folders, one over the other, in which each URL is a local file: nothing may be fetched. */
export function offlineCopy(...folders: string[]): string {
  const copy = tempDir();
  for (const folder of folders) fs.cpSync(folder, copy, { recursive: true });
  for (const [file, text] of Object.entries(readFiles(copy))) {
    if (!/kustomization\.ya?ml$/.test(file)) continue;
    const local = text.replace(REMOTE, (_, start: string, key: string, url: string) => {
      const name = `remote-${createHash('sha256').update(url).digest('hex').slice(0, 8)}`;
      const containers = [{ name: 'main', image: 'rancher/system-upgrade-controller' }];
      const standIn = {
        apiVersion: 'apps/v1',
        kind: 'Deployment',
        metadata: { name },
        spec: { template: { spec: { containers } } },
      };
      // A patch deletes this base's Namespace.
      const isPatched = url.includes('system-upgrade-controller?');
      const namespace = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'system-upgrade' } };
      const content = isPatched ? { apiVersion: 'v1', kind: 'List', items: [standIn, namespace] } : standIn;
      fs.writeFileSync(path.join(copy, path.dirname(file), `${name}.json`), JSON.stringify(content));
      return `${start}${key}${name}.json`;
    });
    if (/^\s*-\s+["']?(\S*:\/\/|github\.com|git@)/m.test(local)) throw new Error(`${file} still names a remote.`);
    fs.writeFileSync(path.join(copy, file), local);
  }
  return copy;
}

/** What `flux build` gives for each Kustomization that an entry leads to, without any of fluxcdk's code. */
export async function builtByFlux(root: string, entry: string): Promise<Record<string, any[] | 'fails'>> {
  const sourceRef = { kind: 'GitRepository', name: 'flux-system' };
  const metadata = { name: 'entry', namespace: 'flux-system' };
  const pending: any[] = [{ metadata, spec: { interval: '10m', prune: true, path: entry, sourceRef } }];
  const artifacts = new Map<string, string>();
  const layers: Record<string, any[] | 'fails'> = {};
  const file = path.join(tempDir(), 'kustomization.json');

  for (const {
    metadata: { name, namespace },
    spec,
  } of pending) {
    const isHere =
      spec.sourceRef.kind === 'GitRepository' && ['flux-system', 'home-ops-kubernetes'].includes(spec.sourceRef.name);
    const source = isHere ? root : spec.sourceRef.kind === 'ExternalArtifact' && artifacts.get(spec.sourceRef.name);
    if (!source) continue;
    fs.writeFileSync(
      file,
      JSON.stringify({
        apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
        kind: 'Kustomization',
        metadata: { name, namespace },
        spec,
      }),
    );
    const folder = path.join(source, path.posix.join('/', spec.path ?? ''));
    const flags = ['--namespace', namespace, '--path', folder, '--kustomization-file', file, '--dry-run'];
    const { status, stdout } = await run('flux', ['build', 'kustomization', name, ...flags]);
    const objects = parseAllDocuments(stdout).flatMap((document) => document.toJS() ?? []);
    layers[`${namespace}/${name}`] =
      status === 0 ? objects.map(comparable).sort((a, b) => idOf(a).localeCompare(idOf(b))) : 'fails';
    for (const object of objects) {
      if (object.kind === 'ArtifactGenerator')
        for (const each of object.spec.artifacts) artifacts.set(each.name, copied(root, each.copy));
      if (object.kind === 'Kustomization' && path.posix.join('/', object.spec.path ?? '') !== `/${entry}`)
        pending.push(object);
    }
  }
  return layers;
}

const idOf = ({ apiVersion, kind, metadata }: any): string =>
  [apiVersion, kind, metadata.namespace, metadata.name].join();

function copied(root: string, copies: { from: string; to: string }[]): string {
  const artifact = tempDir();
  for (const { from, to } of copies)
    fs.cpSync(path.join(root, from.replace(/^@\w+\/|\*\*$/g, '')), path.join(artifact, to.replace('@artifact', '')), {
      recursive: true,
    });
  return artifact;
}

/** Without what adoption may change. What patches and components do shows in the objects that they are built into. */
function comparable(object: any): any {
  if (object.kind === 'ArtifactGenerator')
    return {
      ...object,
      spec: { ...object.spec, artifacts: object.spec.artifacts.map((each: object) => ({ ...each, copy: [] })) },
    };
  if (object.kind !== 'Kustomization' || object.spec.sourceRef.kind === 'OCIRepository') return object;
  return { ...object, spec: { ...object.spec, path: undefined, patches: undefined, components: undefined } };
}
