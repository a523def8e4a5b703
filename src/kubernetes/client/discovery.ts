import { formatApiVersion, formatKind } from '../../core/identity';
import { listAt, stringAt, valueAt, type JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { KubectlError } from './failure';
import { mapInParallel, type Kubectl } from './kubectl';

/** A kind as discovery lists it under one group and version. */
export interface ServedKind {
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

export function routeOf(group: string, version: string): string {
  return group === ''
    ? `/api/${encodeURIComponent(version)}`
    : `/apis/${encodeURIComponent(group)}/${encodeURIComponent(version)}`;
}

/** The kinds in an APIResourceList, without subresources such as `deployments/scale`. */
export function servedKinds(list: JsonObject | undefined): ServedKind[] {
  return listAt(list, 'resources').flatMap((resource) => {
    const [kind, plural] = [stringAt(resource, 'kind'), stringAt(resource, 'name')];
    if (!kind || !plural || plural.includes('/')) return [];
    return [{ kind, plural, namespaced: valueAt(resource, 'namespaced') === true }];
  });
}

/** The versions of an APIGroup, the server's favourite first. */
export function versionsOf(group: JsonObject | undefined): string[] {
  return listAt(group, 'versions').flatMap((entry) => stringAt(entry, 'version') ?? []);
}

/** `apps/v1 Deployment`. */
export function apiOf({ id, version }: Manifest): string {
  return `${formatApiVersion(id.group, version)} ${id.kind}`;
}

/** What the server serves. It asks the server itself, since kubectl's cache may be hours old. */
export class Discovery {
  private readonly kinds = new Map<string, readonly ServedKind[]>();
  private readonly troubles = new Map<string, string>();
  private readonly versions = new Map<string, readonly string[]>();

  constructor(private readonly kubectl: Kubectl) {}

  /** An object's kind, if the last look found it served in the object's version. */
  find({ id, version }: Pick<Manifest, 'id' | 'version'>): ServedKind | undefined {
    return this.kinds.get(routeOf(id.group, version))?.find(({ kind }) => kind === id.kind);
  }

  /** Looks once for each API that these objects need and that has not been seen yet. */
  async refresh(objects: readonly Manifest[]): Promise<void> {
    const missing = (): Manifest[] => objects.filter((object) => !this.find(object));
    const asked = new Set(missing().map(({ id, version }) => routeOf(id.group, version)));
    await this.load([...asked]);

    // The other versions are for the message of a time-out, after which nothing can be asked any more.
    await mapInParallel([...groupBy(missing(), ({ id }) => id.group).keys()], async (group) => {
      const versions = group === '' ? ['v1'] : versionsOf(await this.ask(`/apis/${encodeURIComponent(group)}`));
      if (versions.length > 0) this.versions.set(group, versions);
      await this.load(versions.map((version) => routeOf(group, version)).filter((route) => !asked.has(route)));
    });
  }

  /** Why the last look could not tell whether an object's API is served. */
  troubleWith({ id, version }: Manifest): string | undefined {
    return this.troubles.get(routeOf(id.group, version));
  }

  /** Whether the group of a missing API is served in some version. */
  hasGroup(group: string): boolean {
    return this.versions.has(group);
  }

  /** What the server has instead of an object's API. */
  describeMissing(object: Manifest): string {
    const { id } = object;
    const others = (this.versions.get(id.group) ?? []).filter((version) => this.find({ id, version }));
    const served =
      others.length > 0
        ? `${formatKind(id)} is served as ${others.join(', ')}`
        : `no version of ${formatKind(id)} is served`;
    const trouble = this.troubleWith(object);
    return `The server does not serve ${apiOf(object)}; ${served}.${trouble ? ` Its last answer: ${trouble}` : ''}`;
  }

  private async load(routes: readonly string[]): Promise<void> {
    await mapInParallel(routes, async (route) => {
      const list = await this.ask(route);
      if (list) this.kinds.set(route, servedKinds(list));
    });
  }

  private async ask(route: string): Promise<JsonObject | undefined> {
    try {
      const reply = await this.kubectl.getOnce(route);
      this.troubles.delete(route);
      return reply;
    } catch (error) {
      if (!(error instanceof KubectlError)) throw error;
      const { reason, nature, message } = error.failure;
      if (reason === 'NotFound') this.troubles.delete(route);
      else if (nature === 'permanent') throw error;
      else this.troubles.set(route, message);
      return undefined;
    }
  }
}
