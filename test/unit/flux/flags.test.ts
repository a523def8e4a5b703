import type { JsonObject } from '../../../src/core/json';
import { manifestOf } from '../../../src/core/manifest';
import { NO_ORIGIN } from '../../../src/core/origin';
import { instancesAmong } from '../../../src/repository/instances';
import { readFlags } from '../../../src/flux/read-flags';
import * as f from '../convergence/fleets';

const controller = (name: string, ...args: string[]) => f.deployment(`flux-system/${name}`, { args });
const adding = (flag: string, target?: object) => ({
  ...(target && { target: { kind: 'Deployment', ...target } }),
  patch: `- op: add\n  path: /spec/template/spec/containers/0/args/-\n  value: ${flag}\n`,
});
const instanceWith = (spec: JsonObject) =>
  instancesAmong([
    manifestOf(
      { apiVersion: 'fluxcd.controlplane.io/v1', kind: 'FluxInstance', metadata: { name: 'flux' }, spec },
      NO_ORIGIN,
    ),
  ]);
const FLAG = '--no-cross-namespace-refs';
const refusing = ({ flags }: ReturnType<typeof readFlags>) =>
  Object.keys(flags)
    .filter((name) => flags[name]?.noCrossNamespaceRefs)
    .map((name) => name.replace('-controller', ''));

test.each([
  [[FLAG], { noCrossNamespaceRefs: true }],
  [[`${FLAG}=true`, `${FLAG}=false`], { noCrossNamespaceRefs: false }],
  [['--no-remote-bases=1', `${FLAG}=\${LOCKED}`], { noRemoteBases: true, noCrossNamespaceRefs: false }],
  [['--default-service-account', 'tenant'], { defaultServiceAccount: 'tenant' }],
  [['--default-service-account=', '--default-kubeconfig-service-account=x'], {}],
  [
    ['--feature-gates=OOMWatch=true,DefaultToRetryOnFailure=true'],
    { gates: { OOMWatch: true, DefaultToRetryOnFailure: true } },
  ],
])('the arguments %j are read as Go reads them', (args, expected) => {
  const { flags } = readFlags([controller('helm-controller', ...args)], [], []);
  expect(flags['helm-controller']).toEqual({ ...expected, shownBy: flags['helm-controller']?.shownBy });
  expect(flags['kustomize-controller']).toEqual({});
});

test.each([
  [{ name: '(kustomize|helm)-controller' }, ['kustomize', 'helm']],
  [{ name: 'helm' }, []],
  [{ name: '(' }, []],
  [{ labelSelector: 'app.kubernetes.io/component in (helm-controller, source-watcher)' }, ['helm', 'source-watcher']],
  [{ name: 'image-.*', labelSelector: 'app.kubernetes.io/part-of=flux' }, ['image-reflector', 'image-automation']],
])('a patch for %j reaches %j', (target, expected) => {
  expect(refusing(readFlags([], [], [adding(FLAG, target)]))).toEqual(expected);
});

test('a comment is no flag, and a Deployment outweighs patches', () => {
  const target = { name: 'helm-controller' };
  expect(refusing(readFlags([], [], [adding(`--concurrent=2 # ${FLAG}`, target)]))).toEqual([]);
  expect(refusing(readFlags([controller('helm-controller')], [], [adding(FLAG, target)]))).toEqual([]);
});

test("Flux Operator's profile sets all flags, and its patches come after", () => {
  const instances = instanceWith({ cluster: { multitenant: true, tenantDefaultServiceAccount: 'flux' } });
  const read = readFlags([], instances, [adding(`${FLAG}=false`, { name: 'notification-controller' })]);
  expect(read).toMatchObject({ lockdown: true, flags: { 'helm-controller': { defaultServiceAccount: 'flux' } } });
  expect(refusing(read)).toEqual(['kustomize', 'helm', 'image-reflector', 'image-automation', 'source-watcher']);
});

test('a reference to another namespace is refused only by a controller that has the flag', () => {
  const verdict = (name: string) =>
    f.brief(
      f.lint([f.layer('default/layer'), f.release('default/release')], readFlags([controller(name, FLAG)], [], [])),
    );
  expect(verdict('kustomize-controller')).toEqual(['error cross-namespace-reference layer']);
  expect(verdict('helm-controller')).toEqual(['error cross-namespace-reference release']);
  expect(verdict('notification-controller')).toEqual([]);
});
