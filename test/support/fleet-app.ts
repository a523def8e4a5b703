import { Cluster, HelmApp, ImagePolicy, ImageRepository, ImageUpdateAutomation, Layer, type FluxApp } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import * as assert from 'node:assert';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { REQUEST_VARIABLE } from '../../src/output/protocol';
import { readFiles, tempDir, writeFiles } from './files';
import { newApp, synthesize } from './synth';

export const FILE = 'layers/test/main/manifests.yaml';

export interface Source {
  /** ConfigMaps by name. */
  maps?: Record<string, Record<string, string>>;
  /** Releases by name, each with a marked tag and a policy. */
  apps?: Record<string, { policy?: string; image?: string; whole?: boolean; spec?: object }>;
  layer?: string;
  files?: 'per-object';
  removed?: string[];
}

/** A git repository with a generated tree, whose app is made from a `Source`. */
export class Fleet {
  constructor(readonly root = tempDir()) {
    this.git('init', '--quiet', '--initial-branch=main');
  }

  /** Gives the exit status, since a merge may stop at a conflict. */
  git(...args: string[]): number | null {
    const settings = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false', 'core.editor=true'];
    return spawnSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd: this.root }).status;
  }

  commit(...args: string[]): this {
    assert.deepEqual(
      [this.git('add', '--all'), this.git('commit', '--allow-empty', '--message=test', ...args)],
      [0, 0],
    );
    return this;
  }

  checkout(...args: string[]): this {
    assert.deepEqual(this.git('checkout', ...args), 0);
    return this;
  }

  app({ maps = {}, apps = {}, layer: name = 'main', files, removed }: Source): FluxApp {
    const app = newApp({ root: this.root });
    const layer = new Layer(new Cluster(app, 'test', { removed }), name, { namespace: 'flux-system', files });
    for (const [id, data] of Object.entries(maps)) new ConfigMap(layer, id, { data });
    const git = { commit: { author: { email: 'flux@example.com' } } };
    const sourceRef = { kind: 'GitRepository', name: 'flux-system' } as const;
    const update = { path: './layers/test' };
    new ImageUpdateAutomation(layer, 'all', { spec: { interval: '1m', sourceRef, git, update } });
    for (const [id, { policy: policyId = id, image = `example.com/${id}`, whole, spec }] of Object.entries(apps)) {
      const imageRepositoryRef = new ImageRepository(layer, policyId, { spec: { image, interval: '1m' } });
      const policy = new ImagePolicy(layer, policyId, {
        spec: { imageRepositoryRef, policy: { semver: { range: '1.x' } }, ...spec },
      });
      const values = whole ? { image: policy.image(`${image}:1.0.0`) } : { tag: policy.tag('1.0.0') };
      new HelmApp(layer, id, { chart: `oci://example.com/charts/${id}`, version: '2.0.0', values });
    }
    return app;
  }

  synth(source: Source, flags?: { overwrite?: boolean; mode?: 'check' }): this {
    const replies = `${tempDir()}/replies`;
    if (flags) process.env[REQUEST_VARIABLE] = JSON.stringify({ mode: 'write', replies, ...flags });
    try {
      synthesize(this.app(source));
    } finally {
      delete process.env[REQUEST_VARIABLE];
    }
    if (flags?.mode) assert.deepEqual(JSON.parse(fs.readFileSync(replies, 'utf8')).changes, []);
    return this;
  }

  read(file = FILE): string {
    return fs.readFileSync(`${this.root}/${file}`, 'utf8');
  }

  edit(from: string | RegExp, to: string, file = FILE): this {
    assert.notEqual(this.read(file).replace(from, to), this.read(file));
    writeFiles(this.root, { [file]: this.read(file).replace(from, to) });
    return this;
  }

  /** Commits a tag as Flux does. */
  bump(policy: string, tag: string, ...args: string[]): this {
    return this.edit(new RegExp(`\\S+(?= # .*:${policy}:tag)`), tag).commit(...args);
  }

  /** The marked values by their policy. */
  get tags(): Record<string, string> {
    const text = Object.values(readFiles(this.root)).join('');
    assert.doesNotMatch(text, /^[<>]{7}/m);
    const found = [...text.matchAll(/(\S+) # .*"flux-system:([\w-]+)/g)];
    assert.deepEqual(new Set(found.map((match) => match[2])).size, found.length);
    return Object.fromEntries(found.map(([, value, policy]) => [policy, value]));
  }
}
