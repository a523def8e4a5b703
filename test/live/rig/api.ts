import { once } from 'node:events';
import * as https from 'node:https';
import { createInterface } from 'node:readline';
import type { ApiServer } from '../../support/api-server';

const COLLECTIONS = {
  ConfigMap: ['/api/v1', 'configmaps'],
  CustomResourceDefinition: ['/apis/apiextensions.k8s.io/v1', 'customresourcedefinitions'],
  GitRepository: ['/apis/source.toolkit.fluxcd.io/v1', 'gitrepositories'],
  HelmChart: ['/apis/source.toolkit.fluxcd.io/v1', 'helmcharts'],
  HelmRelease: ['/apis/helm.toolkit.fluxcd.io/v2', 'helmreleases'],
  Kustomization: ['/apis/kustomize.toolkit.fluxcd.io/v1', 'kustomizations'],
  Namespace: ['/api/v1', 'namespaces'],
  PersistentVolumeClaim: ['/api/v1', 'persistentvolumeclaims'],
};
export type Kind = keyof typeof COLLECTIONS;
type WatchEvent = { type: string; object: any };

const routeTo = ([api, plural]: string[], namespace?: string, name?: string) =>
  [api, namespace && `namespaces/${namespace}`, plural, name].filter(Boolean).join('/');

/** The few requests that the rig makes. An object may be deleted at any moment, so "not found" is no error. */
export class Api {
  private readonly collections = new Map<string, string[]>();

  constructor(private readonly server: ApiServer) {}

  private async send(...request: Parameters<ApiServer['request']>): Promise<any> {
    const { status, body } = await this.server.request(...request);
    if (status === 404 && request[0] !== 'POST') return undefined;
    if (status >= 300) throw new Error(`${request[0]} ${request[1]}: ${body.message ?? body}`);
    return body;
  }

  create(object: any): Promise<any> {
    return this.send('POST', routeTo(COLLECTIONS[object.kind as Kind], object.metadata.namespace), object);
  }

  patch({ kind, metadata }: any, patch: object, subresource = ''): Promise<any> {
    const route = routeTo(COLLECTIONS[kind as Kind], metadata.namespace, metadata.name) + subresource;
    return this.send('PATCH', route, patch, 'application/merge-patch+json');
  }

  async list(kind: Kind): Promise<any[]> {
    const { items } = await this.send('GET', routeTo(COLLECTIONS[kind]));
    return items.map((item: object) => ({ kind, ...item }));
  }

  delete({ kind, metadata }: any): Promise<any> {
    return this.send('DELETE', routeTo(COLLECTIONS[kind as Kind], metadata.namespace, metadata.name));
  }

  /** The live object for an entry of an inventory, whose id is `namespace_name_group_kind`. */
  async find({ id, v }: { id: string; v: string }): Promise<any> {
    // In the id, a colon in a name is written as two underscores.
    const [, namespace, name, group, kind] = /^([^_]*)_(.+)_([^_]*)_([^_]+)$/.exec(id)!;
    const api = group ? `/apis/${group}/${v}` : `/api/${v}`;
    if (!this.collections.has(api + kind)) {
      const resource = (await this.send('GET', api))?.resources.find(
        (one: any) => one.kind === kind && !one.name.includes('/'),
      );
      if (!resource) return undefined;
      this.collections.set(api + kind, [api, resource.name]);
    }
    return this.send('GET', routeTo(this.collections.get(api + kind)!, namespace, name!.replaceAll('__', ':')));
  }

  /** Each change to an object of this kind from now on, until the server stops. */
  async watch(kind: Kind): Promise<AsyncGenerator<WatchEvent>> {
    const route = routeTo(COLLECTIONS[kind]);
    return this.changesSince(route, (await this.send('GET', route)).metadata.resourceVersion);
  }

  private async *changesSince(route: string, version: string): AsyncGenerator<WatchEvent> {
    // The server ends each watch after a while.
    for (;;) {
      const url = `${this.server.url}${route}?watch&allowWatchBookmarks=true&resourceVersion=${version}`;
      const headers = { authorization: `Bearer ${this.server.token}` };
      const [response] = await once(
        https.get(url, { headers, rejectUnauthorized: false }).on('error', () => {}),
        'response',
      );
      for await (const line of createInterface({ input: response })) {
        const event = JSON.parse(line);
        if (!event.object || event.type === 'ERROR') throw new Error(`The watch on ${route} failed: ${line}`);
        version = event.object.metadata.resourceVersion;
        if (event.type !== 'BOOKMARK') yield event;
      }
    }
  }
}
