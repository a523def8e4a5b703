import { listAt, stringAt, type JsonValue } from '../../../src/core/json';
import { BUNDLED_KUBERNETES, servedApis } from '../../../src/kubernetes/releases';
import { startApiServer, type ApiServer } from '../../support/api-server';

async function creatableKinds(server: ApiServer): Promise<string[]> {
  const get = async (route: string): Promise<JsonValue> => (await server.request('GET', route)).body;
  const versions = listAt(await get('/apis'), 'groups').flatMap((group) => listAt(group, 'versions'));
  const lists = await Promise.all([
    get('/api/v1'),
    ...versions.map((each) => get(`/apis/${stringAt(each, 'groupVersion')}`)),
  ]);
  return lists.flatMap((list) =>
    listAt(list, 'resources')
      .filter((resource) => !stringAt(resource, 'name')?.includes('/') && listAt(resource, 'verbs').includes('create'))
      .map((resource) => `${stringAt(list, 'groupVersion')}/${stringAt(resource, 'kind')}`),
  );
}

// The server goes back three releases at most, and then leaves out the betas that a real one had on.
const RELEASES = process.env.FLUXCDK_FULL ? ['1.31', '1.32', '1.33', BUNDLED_KUBERNETES] : ['1.32'];

test.each(RELEASES)('the stable APIs of Kubernetes %s are those that its API server serves', async (release) => {
  const server = await startApiServer([`--emulated-version=${release}`]);
  const served = await creatableKinds(server).finally(() => server.stop());
  const stable = (apis: string[]): string[] => apis.filter((api) => /v\d\/[A-Z]/.test(api)).sort();
  expect(stable(servedApis(release))).toEqual(stable(served));
});
