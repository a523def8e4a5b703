import { Cluster, FilesConfigMap, Layer, SopsFile, YamlFile } from 'fluxcdk';
import { ConfigMap } from 'fluxcdk/k8s';
import * as fs from 'node:fs';
import { PROJECT, readFiles, tempDir, writeFiles } from '../../support/files';
import { FILE, Fleet, type Source } from '../../support/fleet-app';
import { errorsOf, newApp, newCluster, rulesOf, synthesize } from '../../support/synth';

const DATA = { mode: 'fast', b: 'b', c: 'c', d: 'd', colour: 'red' };
const web = (data = {}, more = {}): Source => ({ maps: { web: { ...DATA, ...data }, zoo: { a: 'a', ...more } } });
const started = () => new Fleet().synth(web()).commit();

function refusal(fleet: Fleet, source: Source): string {
  const before = readFiles(fleet.root);
  const errors = errorsOf(fleet.app(source));
  expect([rulesOf(errors), readFiles(fleet.root)]).toEqual([['hand-edit'], before]);
  return errors[0]!.message;
}

describe('a hand edit is kept until --overwrite', () => {
  const LIST = 'layers/test/main/kustomization.yaml';
  test.each<[string | RegExp, string, string, string?]>([
    ['mode: fast', 'mode: safe', 'web: data.mode'],
    ['  b: b\n', '', 'web: data.b'],
    ['mode: fast', 'mode: fast # for now', 'web: comments'],
    [/apiVersion[^]*?---\n/, '', 'web was deleted'],
    [/$/, '---\n{ apiVersion: v1, kind: Namespace, metadata: { name: x } }\n', 'Namespace x was added'],
    [/$/, '\t[', 'not valid YAML'],
    [/$/, '  - extra.sops.yaml\n', 'extra.sops.yaml', LIST],
    ['- manifests.yaml', '[]', 'manifests.yaml', LIST],
  ])('%s to %j', (...[from, to, message, file]) => {
    const fleet = started().edit(from, to, file).commit();
    expect(refusal(fleet, web())).toContain(message);
    fs.rmSync(`${fleet.root}/.git`, { recursive: true });
    refusal(fleet, web({ colour: 'blue' }));
    expect(readFiles(fleet.synth(web(), { overwrite: true }).root)).toEqual(readFiles(started().root));
  });

  test('in a file that is to go', () => {
    const fleet = started().edit('mode: fast', 'mode: safe');
    expect(refusal(fleet, { ...web(), files: 'per-object' })).toContain('would delete it');
  });

  test('or until the app has it too', () => {
    const fleet = started().edit('mode: fast', 'mode: safe').commit();
    expect(fleet.synth(web({ mode: 'safe', colour: 'blue' })).read()).toMatch(/safe[^]*blue/);
  });
});

test("Flux's commits, another layout, CRLF and a byte order mark are no hand edits", () => {
  const apps = { web: {} };
  const fleet = new Fleet().synth({ ...web(), apps }).bump('web', "'1.10'");
  fleet
    .edit(/^ {2}(\w+): (\w+)$/gm, '  $1:   "$2"')
    .edit(/\n/g, '\r\n')
    .edit(/^/, '\ufeff');
  fs.rmSync(`${fleet.root}/.git`, { recursive: true });
  expect(fleet.synth({ ...web({ colour: 'blue' }), apps }).tags).toEqual({ web: '"1.10"' });
});

describe('two branches that each synthesized', () => {
  const branches = (topic: Source, main: Source) =>
    started().checkout('-b', 'topic').synth(topic).commit().checkout('main').synth(main).commit();

  test.each(['merge topic', 'merge --squash topic', 'rebase topic'])(
    'neighbouring objects: git %s is clean, and needs no history',
    (command) => {
      const fleet = branches(web({ colour: 'blue' }), web({}, { more: 'x' }));
      expect(fleet.git(...command.split(' '))).toBe(0);
      const clone = tempDir();
      fleet.commit().git('clone', '--depth=1', `file://${fleet.root}`, clone);
      const shallow = new Fleet(clone).synth(web({ colour: 'blue' }, { more: 'x' }), { mode: 'check' });
      expect(shallow.synth(web({ colour: 'green' }, { more: 'y' })).read()).toMatch(/green[^]*more: "y"/);
    },
  );

  test.each(['merge topic', 'merge --squash topic', 'rebase topic', 'merge -Xours topic'])(
    'fields of one object: after git %s both may change again',
    (command) => {
      const fleet = branches(web({ colour: 'blue' }), web({ mode: 'slow' }));
      fleet.git(...command.split(' '));
      expect(fleet.read()).toMatch(/mode: slow\n[^<]*colour: blue/);
      expect(fleet.synth(web({ mode: 'eco', colour: 'green' })).read()).toMatch(/eco[^]*green/);
    },
  );

  test('a hand edit that a merge brings is one, even if it is the value that the other side has', () => {
    const fleet = branches(web({ mode: 'slow' }), web({}, { more: 'x' })).checkout('topic');
    expect(fleet.edit('mode: slow', 'mode: fast').commit().checkout('main').git('merge', 'topic')).toBe(0);
    expect(refusal(fleet, web({ mode: 'slow' }, { more: 'x' }))).toContain('data.mode');
  });

  test('a conflict in a file that one side renamed is none', () => {
    const moved = { layer: 'moved', removed: ['main'] };
    const fleet = branches(web({}, { more: 'y' }), { ...web({}, { more: 'x' }), ...moved });
    expect(fleet.git('merge', 'topic')).toBe(1);
    expect(fleet.synth({ ...web({}, { more: 'z' }), ...moved }).read(FILE.replace('main', 'moved'))).toContain(
      'more: z',
    );
  });

  test.each(['merge', 'rebase'])(
    'one side moves all objects to another layer, the other changes one: git %s',
    (command) => {
      const fleet = new Fleet();
      const synth = (home: 'main' | 'other', data = {}, more = {}) => {
        const { app, cluster } = newCluster({}, { root: fleet.root });
        const layers = { main: new Layer(cluster, 'main'), other: new Layer(cluster, 'other') };
        for (const [id, own] of Object.entries(web(data, more).maps!))
          new ConfigMap(layers[home], id, { metadata: { namespace: 'default' }, data: own });
        return synthesize(app).tree;
      };
      synth('main');
      fleet.commit().checkout('-b', 'topic');
      synth('other');
      fleet.commit().checkout('main');
      synth('main', { colour: 'blue' }, { more: 'x' });
      fleet.commit().git(command, 'topic');
      const tree = synth('other', { colour: 'green' }, { more: 'x' });
      expect([tree[FILE], tree[FILE.replace('main', 'other')]]).toEqual([
        undefined,
        expect.stringMatching(/green[^]*more: x/),
      ]);
    },
  );

  test('a hand edit on a side of a conflict, or between its markers, is one', () => {
    const fleet = branches(web({}, { more: 'y' }), web({}, { more: 'x' })).checkout('topic');
    expect(fleet.edit('mode: fast', 'mode: safe').commit().checkout('main').git('merge', 'topic')).toBe(1);
    fleet.edit('more: x', 'more: mine');
    expect(refusal(fleet, web({}, { more: 'z' }))).toMatch(/data\.mode[^]*Line \d+ is from neither side/);
  });
});

describe('with a state that has no digests', () => {
  const released = (fleet: Fleet) => fleet.edit(/,\n +"digests": [^]*?\n {6}\}/, '', '.fluxcdk.json');

  test('the app may change, and that synth adds them', () => {
    const fleet = released(new Fleet().synth(web())).commit().synth(web(), { mode: 'check' });
    writeFiles(fleet.root, { 'main.ts': 'changed' });
    released(fleet.synth(web({ colour: 'blue' }))).commit();
    expect(fleet.synth(web({ colour: 'green' })).read('.fluxcdk.json')).toContain('"digests"');
  });

  test('git shows a hand edit, committed or not', () => {
    const fleet = released(new Fleet().synth(web())).commit().edit('mode: fast', 'mode: safe');
    expect(refusal(fleet, web({ colour: 'blue' }))).toMatch(/web: data\.mode$/);
    expect(refusal(fleet.commit(), web({ colour: 'blue' }))).toMatch(/web: data\.mode$/);
  });
});

describe('a SOPS copy', () => {
  const secret = fs.readFileSync(`${PROJECT}/examples/production/secrets/slack.sops.yaml`, 'utf8');
  const rotated = (mark: string) => secret.replace('AES256_GCM,data:', `$&${mark}`);
  const COPY = 'layers/test/main/flux-system_slack.sops.yaml';
  const appOf = (root: string, id?: string, file = 'slack.yaml') => {
    const { app, cluster } = newCluster({ decryption: { secretRef: { name: 'sops-age' } } }, { root });
    const layer = new Layer(cluster, 'main');
    if (id) new SopsFile(layer, id, { path: `${root}/${file}` });
    return app;
  };

  test('follows its source, but once it is rotated in the tree it is neither replaced nor deleted', () => {
    const root = tempDir({ 'slack.yaml': secret });
    writeFiles(root, { [COPY]: synthesize(appOf(root, 'slack')).tree[COPY]!.replaceAll('\n', '\r\n') });
    writeFiles(root, { 'slack.yaml': rotated('AAAA') });
    expect(synthesize(appOf(root, 'slack')).tree[COPY]).toBe(rotated('AAAA'));

    writeFiles(root, { [COPY]: rotated('BBBB') });
    for (const id of ['slack', 'renamed', undefined]) expect(rulesOf(errorsOf(appOf(root, id)))).toEqual(['hand-edit']);
    writeFiles(root, { 'slack.yaml': rotated('BBBB') });
    expect(synthesize(appOf(root, 'renamed')).tree[COPY]).toBeUndefined();
  });

  test('may be its own source, but is not deleted while it is', () => {
    const root = tempDir({ 'slack.yaml': secret });
    synthesize(appOf(root, 'slack'));
    writeFiles(root, { [COPY]: rotated('BBBB') });
    expect(synthesize(appOf(root, 'slack', COPY)).stderr).toBe('');
    expect(rulesOf(errorsOf(appOf(root, 'renamed', COPY)))).toEqual(['input-replaced']);
  });
});

test.each<[string, (cluster: Cluster, file: string) => void]>([
  ['a YamlFile', (cluster, path) => new YamlFile(new Layer(cluster, 'main', { files: 'per-object' }), 'old', { path })],
  [
    'a FilesConfigMap, through a link',
    (cluster, file) => {
      const link = `${tempDir()}/link.yaml`;
      fs.symlinkSync(file, link);
      new FilesConfigMap(new Layer(cluster, 'main', { namespace: 'default' }), 'old', { files: [link] });
    },
  ],
  ["a layer's resources", (cluster) => new Layer(cluster, 'main', { resources: ['manifests.yaml'] })],
])('a generated file stays while %s reads it', (_, use) => {
  const { root } = new Fleet().synth(web());
  const app = newApp({ root });
  use(new Cluster(app, 'test'), `${root}/${FILE}`);
  expect(errorsOf(app)).toMatchObject([{ rule: 'input-replaced', file: `${root}/${FILE}` }]);
});
