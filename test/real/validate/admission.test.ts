import { execFileSync, spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import * as https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Roles } from '../../../src/analysis/facts/roles';
import type { Finding } from '../../../src/core/finding';
import type { Manifest } from '../../../src/core/manifest';
import { readManifests } from '../../../src/core/yaml/manifests';
import { stageOf } from '../../../src/flux/stages';
import { permissionsOf, rulesOf, type PolicyRule } from '../../../src/kubernetes/admission/rbac';
import { startApiServer, type ApiServer } from '../../support/api-server';
import { FULL, SEED } from '../../support/schema-differential';
import { Dice } from '../../support/schema-values';
import * as o from '../../unit/admission/objects';
import * as f from '../../unit/convergence/fleets';
import { budget, securedPod, some, tenancy, webhook } from './admission-samples';
import { forEach } from './built-in-server';

jest.setTimeout(900_000);

const agent = new https.Agent({ keepAlive: true, rejectUnauthorized: false });
let server: ApiServer;
let controllers: ChildProcess;

beforeAll(async () => {
  // With this routing, a webhook's Service without endpoints fails at once, and nothing is dialled.
  server = await startApiServer(['--enable-aggregator-routing', '--service-node-port-range=20000-32767']);
  const flags = [
    '--controllers=clusterrole-aggregation,resourcequota',
    '--secure-port=0',
    '--leader-elect=false',
    '--kube-api-qps=1000',
  ];
  controllers = spawn('kube-controller-manager', [`--kubeconfig=${server.kubeconfig}`, ...flags], { stdio: 'ignore' });
  await once(controllers, 'spawn');
});

afterAll(async () => {
  controllers.kill('SIGKILL');
  agent.destroy();
  await server.stop();
});

function routeOf({ id, body }: Manifest): string {
  const api = `${id.group === '' ? '/api' : '/apis'}/${body.apiVersion as string}`;
  return `${api}${id.namespace ? `/namespaces/${id.namespace}` : ''}/${f.catalog.get(id)!.plural}/${id.name}`;
}

/** Applies an object as Flux does, or reads it. Without a user, as an administrator. */
async function send(method: 'PATCH' | 'GET', object: Manifest, { dry = false, user = '' } = {}) {
  const query = method === 'GET' ? '' : `?fieldManager=test&force=true${dry ? '&dryRun=All' : ''}`;
  const headers = {
    authorization: `Bearer ${server.token}`,
    'content-type': 'application/apply-patch+yaml',
    ...(user && { 'impersonate-user': user }),
  };
  const request = https.request(server.url + routeOf(object) + query, { method, agent, headers });
  const [response] = await once(request.end(method === 'GET' ? undefined : JSON.stringify(object.body)), 'response');
  const body = JSON.parse(await text(response));
  return {
    status: response.statusCode as number,
    body,
    refusal: response.statusCode < 300 ? undefined : (body.message as string),
  };
}

async function put(...objects: Manifest[]): Promise<void> {
  for (const object of objects) expect((await send('PATCH', object)).refusal).toBeUndefined();
}

async function until(holds: () => Promise<unknown>): Promise<void> {
  while (!(await holds())) await sleep(50);
}

class Tally {
  readonly counts = { refused: 0, accepted: 0, warned: 0 };
  readonly wrong: string[] = [];

  add(refusal: string | undefined, findings: Finding[], ...objects: Manifest[]): void {
    // That rule speaks for the nodes, and the server has none.
    const finding = findings.find(({ rule }) => rule !== 'pod-never-ready');
    this.counts[refusal === undefined ? 'accepted' : 'refused']++;
    if (finding?.severity === 'warning') this.counts.warned++;
    if ((finding === undefined) !== (refusal === undefined))
      this.wrong.push(JSON.stringify({ refusal, ours: finding?.message, objects: objects.map(({ body }) => body) }));
  }
}

/** Any disagreement fails, and so does a sample in which one verdict is rare, or warnings are not. */
function expectAgreement(title: string, { counts, wrong }: Tally): void {
  if (FULL) console.log(title, counts, `${wrong.length} disagree`);
  expect(wrong.slice(0, 3)).toEqual([]);
  const { refused, accepted, warned } = counts;
  expect(Math.min(refused, accepted) / (refused + accepted)).toBeGreaterThan(0.1);
  expect(warned / refused).toBeLessThan(0.04);
}

const times = <T>(quick: number, full: number, make: (i: number) => T): T[] =>
  Array.from({ length: FULL ? full : quick }, (_, i) => make(i));

test('Pod Security refuses the same Pods, at each level and version', async () => {
  const [dice, tally] = [new Dice(SEED), new Tally()];
  const versions = [
    undefined,
    'latest',
    ...[0, 7, 8, 18, 19, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34].map((minor) => `v1.${minor}`),
  ];
  const homes = ['baseline', 'restricted'].flatMap((level) =>
    versions.map((version, i) => o.level(`${level}-${i}`, level, version)),
  );
  await put(...homes);
  await forEach(
    times(250, 4000, () => [dice.pick(homes), securedPod(dice)] as const),
    async ([home, body]) => {
      const pod = f.object('v1', 'Pod', `${home.id.name}/web`, body);
      const { status, refusal } = await send('PATCH', pod, { dry: true });
      // An invalid Pod never reaches Pod Security.
      if (status !== 422) tally.add(refusal, o.admit(o.staged([home], [pod])), home, pod);
    },
  );
  expectAgreement('Pod Security', tally);
});

test('the same Pod Security labels are invalid', async () => {
  const tally = new Tally();
  for (const key of ['enforce', 'warn', 'audit-version', 'enforce-version']) {
    for (const value of ['baseline', 'Baseline', '', 'latest', 'v1.99', '1.30', 'v1.30.1', 'v1.03']) {
      const home = f.namespace('labelled', { labels: { [`pod-security.kubernetes.io/${key}`]: value } });
      tally.add((await send('PATCH', home, { dry: true })).refusal, o.admit([home]), home);
    }
  }
  expectAgreement('Labels', tally);
});

test('quotas and LimitRanges refuse something in the same namespaces', async () => {
  const [dice, tally] = [new Dice(SEED), new Tally()];
  await put(...['high', 'low'].map((name) => f.object('scheduling.k8s.io/v1', 'PriorityClass', name, { value: 1 })));
  const samples = new Set(
    times(40, 500, (i) => ({ home: f.namespace(`budget-${i}`), ...budget(dice, `budget-${i}`) })),
  );
  await forEach(samples, async (sample) => {
    await put(sample.home);
    for (const policy of sample.policies) if ((await send('PATCH', policy)).status === 422) samples.delete(sample);
  });
  await forEach(samples, async ({ home, policies, objects }) => {
    await until(async () => {
      const { hard = {}, used = {} } = (await send('GET', policies[0]!)).body.status;
      return 'pods' in hard && Object.keys(hard).every((key) => key in used);
    });
    const pods = objects.flatMap(({ id, body }: any) =>
      Array.from({ length: body.spec?.replicas ?? 0 }, (_, i) =>
        o.pod(`${id.namespace}/${id.name}-${i}`, body.spec.template.spec),
      ),
    );
    let refusal: string | undefined;
    for (const object of [...objects, ...pods]) refusal ??= (await send('PATCH', object)).refusal;
    tally.add(refusal, o.admit(o.staged([home, ...policies], objects)), ...policies, ...objects);
  });
  expectAgreement('Quotas', tally);
});

test("the default roles are the server's, with Flux's", async () => {
  const { manifests } = readManifests(execFileSync('flux', ['install', '--export']), 'flux.yaml');
  await put(...manifests.filter(({ id }) => id.kind === 'ClusterRole'));
  const listed = (rules: readonly PolicyRule[]) =>
    [...new Set([...permissionsOf(rules)].map((each) => JSON.stringify(each)))].sort();
  const live = async (name: string) => listed(rulesOf((await send('GET', o.role(name, []))).body));
  await until(async () => (await live('admin')).filter((each) => each.includes('helm.toolkit')).length === 8);
  for (const name of ['cluster-admin', 'admin', 'edit', 'view'])
    expect(listed(new Roles([]).grantOf(o.role(name, []).id).rules)).toEqual(await live(name));
});

test("an account's roles let it apply the same layers", async () => {
  const [dice, tally] = [new Dice(SEED), new Tally()];
  const samples = times(20, 250, (i) => ({ ns: `team-${i}`, ...tenancy(dice, `team-${i}`) }));
  await forEach(samples, ({ ns, policies }) => put(f.namespace(ns), ...policies));
  await forEach(samples, ({ ns }) =>
    until(async () => (await send('GET', o.role(`${ns}-whole`, []))).body.rules?.length),
  );
  await forEach(samples, async ({ ns, policies, layers }) => {
    const user = `system:serviceaccount:${ns}:deployer`;
    for (const objects of layers) {
      let refusal: string | undefined;
      for (const object of objects) {
        refusal ??= (await send('PATCH', object, { dry: true, user })).refusal;
        // Flux waits for the first stage to be ready, by reading it.
        if (stageOf(object.id) === 0 && (await send('GET', object, { user })).status === 403) refusal ??= 'may not get';
      }
      const layer = f.layer(`${ns}/apps`, objects, { serviceAccountName: 'deployer', wait: false });
      tally.add(refusal, o.admit([f.namespace(ns), ...policies, layer]), ...policies, ...objects);
    }
  });
  expectAgreement('Roles', tally);
});

test('the same pairs of Services take one node port', async () => {
  const [dice, tally] = [new Dice(SEED), new Tally()];
  // Ports this low are handed out only when asked for.
  for (const base of times(20, 40, (i) => 20_000 + 3 * i)) {
    const services = ['a', 'b'].map((name) => {
      const [port, spare] = [dice.below(3), dice.below(2) + 1];
      const ports = [dice.pick(['TCP', 'UDP']), ...some(dice, 1, () => 'SCTP')].map((protocol, i) => ({
        name: `p${i}`,
        port: 80,
        protocol,
        nodePort: base + port,
      }));
      const balancer = {
        type: 'LoadBalancer',
        externalTrafficPolicy: 'Local',
        healthCheckNodePort: base + ((port + spare) % 3),
      };
      return o.service(`default/${name}-${base}`, { ports, ...dice.pick([{ type: 'NodePort' }, balancer]) });
    });
    await put(services[0]!);
    tally.add((await send('PATCH', services[1]!)).refusal, o.admit(services), ...services);
  }
  expectAgreement('Node ports', tally);
});

test('the same webhooks block their own Pods', async () => {
  const [dice, tally] = [new Dice(SEED), new Tally()];
  const sampleOf = (ns: string, hooks: Manifest) => ({
    first: [
      f.namespace(ns, { labels: { team: 'ops' } }),
      o.service(`${ns}/gate`, { selector: { app: 'web' }, ports: [{ port: 443 }] }),
    ],
    hooks,
    pod: o.pod(`${ns}/web`, {}, { labels: { app: 'web' } }),
  });
  const samples = times(30, 150, (i) => sampleOf(`hook-${i}`, webhook(dice, `hook-${i}`)));
  // Once the last of each kind is in force, so are the others.
  const last = ['Validating', 'Mutating'].map((kind) => {
    const ns = kind.toLowerCase();
    const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': ns } };
    return sampleOf(ns, o.webhooks(ns, { namespaceSelector }, `${kind}WebhookConfiguration`));
  });
  await forEach([...samples, ...last], ({ first }) => put(...first));
  await forEach(samples, ({ hooks }) => put(hooks));
  for (const { hooks, pod } of last) {
    await put(hooks);
    await until(async () => (await send('PATCH', pod, { dry: true })).refusal);
  }
  await forEach(samples, async ({ first, hooks, pod }) => {
    const { refusal } = await send('PATCH', pod, { dry: true });
    expect(refusal ?? 'no endpoints available').toContain('no endpoints available');
    tally.add(refusal, o.admit(o.staged([...first, hooks], [pod])), hooks);
  });
  expectAgreement('Webhooks', tally);
});
