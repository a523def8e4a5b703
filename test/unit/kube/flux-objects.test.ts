import { Deadline } from '../../../src/kubernetes/client/deadline';
import { readFluxObjects } from '../../../src/commands/status/flux-objects';
import { Kubectl } from '../../../src/kubernetes/client/kubectl';

const GROUP = 'kustomize.toolkit.fluxcd.io';

/** The names in a list of two pages. The second fails so many times, after which the first holds another object. */
async function listed(reason: string, failures: number): Promise<string[]> {
  const kubectl = new Kubectl({ name: 'test', server: '', namespace: 'default' }, new Deadline('0'), []);
  const page = (name: string, next = '') => ({ metadata: { continue: next }, items: [{ metadata: { name } }] });
  kubectl.run = async ([, route = '']) => {
    const reply = (body: object) => ({ ok: true, stdout: JSON.stringify(body), stderr: '' });
    if (route.endsWith('/apis')) return reply({ groups: [{ name: GROUP, versions: [{ version: 'v1' }] }] });
    if (route.endsWith('/v1')) return reply({ resources: [{ name: 'kustomizations', kind: 'Kustomization' }] });
    if (!route.includes('continue=')) return reply(page(failures > 0 ? 'stale' : 'first', 'next'));
    return failures-- > 0
      ? { ok: false, stdout: '', stderr: `Error from server (${reason}): no` }
      : reply(page('last'));
  };
  return (await readFluxObjects(kubectl, undefined)).objects.map(({ id }) => id.name);
}

test('what the server says comes without the credentials of URLs', async () => {
  const kubectl = new Kubectl({ name: 'test', server: '', namespace: 'default' }, new Deadline('0'), []);
  const stdout = JSON.stringify({ status: { message: 'cannot clone https://me:hunter2@example.org/a' } });
  kubectl.run = async () => ({ ok: true, stdout, stderr: '' });
  expect(await kubectl.get('/')).toEqual({ status: { message: 'cannot clone https://***@example.org/a' } });
});

test.each(['NotFound', 'Expired'])('a list that breaks off with %s is started again, then reported', async (reason) => {
  expect(await listed(reason, 1)).toEqual(['first', 'last']);
  await expect(listed(reason, Infinity)).rejects.toThrow(`Cannot list Kustomization.${GROUP}: the list broke off`);
});
