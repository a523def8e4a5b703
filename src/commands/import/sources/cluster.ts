import { FluxcdkError } from '../../../core/errors';
import { isObject, listAt, objectAt, parseJson, stringAt, type JsonObject } from '../../../core/json';
import type { KindDefinition } from '../../../core/kind';
import { definitionsOfOpenApi } from '../../../kubernetes/openapi';
import { programOutput } from '../../../core/system/run';
import { mapInParallel } from '../../../kubernetes/client/kubectl';
import type { ConnectionOptions } from '../../../kubernetes/client/options';

export interface ClusterApis {
  readonly builtIn: KindDefinition[];
  readonly crds: JsonObject[];
  /** Such as `v1.34.3`. */
  readonly version?: string;
}

const GROUP_VERSION = /^(?:api|apis\/([a-z0-9.-]+))\/v[a-z0-9]+$/;

/** What a cluster serves, read through `kubectl`, which knows every way to log in. */
export async function readCluster({ kubeconfig, context }: ConnectionOptions): Promise<ClusterApis> {
  const flags = [
    '--request-timeout=2m',
    ...(kubeconfig === undefined ? [] : [`--kubeconfig=${kubeconfig}`]),
    ...(context === undefined ? [] : [`--context=${context}`]),
  ];
  const get = async (route: string): Promise<JsonObject> => {
    const body = parseJson(await programOutput('kubectl', ['get', `--raw=${route}`, ...flags]));
    if (isObject(body)) return body;
    throw new FluxcdkError(`The server did not answer ${route} with JSON. Is it a Kubernetes API server?`);
  };

  const version = stringAt(await get('/version'), 'gitVersion');
  const [list, index, services] = await Promise.all([
    get('/apis/apiextensions.k8s.io/v1/customresourcedefinitions'),
    get('/openapi/v3'),
    get('/apis/apiregistration.k8s.io/v1/apiservices'),
  ]);
  const crds = listAt(list, 'items').filter(isObject);

  // The groups of CRDs and of aggregated servers are not part of Kubernetes.
  const aggregated = listAt(services, 'items').filter((service) => objectAt(service, 'spec', 'service'));
  const foreign = new Set([...crds, ...aggregated].map((item) => stringAt(item, 'spec', 'group') ?? '?'));
  const routes = Object.keys(objectAt(index, 'paths') ?? {}).filter((route) => {
    const match = GROUP_VERSION.exec(route);
    return match !== null && !foreign.has(match[1] ?? '');
  });
  const documents = await mapInParallel(routes.sort(), (route) => get(`/openapi/v3/${route}`));
  return { builtIn: definitionsOfOpenApi(documents), crds, version };
}
