import { IMAGE_POLICY, IMAGE_REPOSITORY } from '../flux/kinds';
import { isKind, type GroupKind } from '../core/identity';
import { formatField, stringAt, valueAt, scalarText, type JsonValue } from '../core/json';
import type { ImageMarker, Manifest } from '../core/manifest';
import { groupBy } from '../core/object-set';

/** A marked field. */
export interface Site {
  readonly object: Manifest;
  readonly marker: ImageMarker;
  readonly value: JsonValue;
}

/** What a tree holds for a marked field of the app. It is `doubtful` if it may be of another image. */
export interface Match extends Site {
  readonly isDoubtful?: boolean;
}

const policyOf = ({ marker }: Site): string => `${marker.namespace}:${marker.name}`;
const settingOf = (site: Site): string => `${policyOf(site)}:${site.marker.part ?? ''}`;
const placeOf = ({ object, marker }: Site): string => `${object.key} ${formatField(marker.field)}`;

export function sitesOf(objects: readonly Manifest[]): Site[] {
  return objects.flatMap((object) =>
    (object.markers ?? []).map((marker) => ({ object, marker, value: valueAt(object.body, ...marker.field) ?? null })),
  );
}

/** Looks up the ImagePolicy of a marker, and the image that it follows. */
export class Policies {
  private byName?: ReadonlyMap<string, readonly Manifest[]>;

  constructor(private readonly objects: () => readonly Manifest[]) {}

  of({ namespace, name }: ImageMarker): Manifest | undefined {
    return this.find(IMAGE_POLICY, namespace, name);
  }

  imageOf(site: Site): string | undefined {
    const reference = valueAt(this.of(site.marker)?.body, 'spec', 'imageRepositoryRef');
    const namespace = stringAt(reference, 'namespace') ?? site.marker.namespace;
    const repository = this.find(IMAGE_REPOSITORY, namespace, stringAt(reference, 'name') ?? '');
    return stringAt(repository?.body, 'spec', 'image') ?? partsOf(site).name;
  }

  private find(kind: GroupKind, namespace: string, name: string): Manifest | undefined {
    this.byName ??= groupBy(this.objects(), ({ id }) => id.name);
    // An object may get its namespace only from its layer's `targetNamespace`.
    const named = this.byName.get(name)?.filter(({ id }) => isKind(id, kind)) ?? [];
    return named.find(({ id }) => id.namespace === namespace) ?? (named.length === 1 ? named[0] : undefined);
  }
}

/** The parts of an image reference that a field holds. */
export function partsOf({ marker, value }: Site): { name?: string; tag?: string; digest?: string } {
  if (marker.part) return { [marker.part]: scalarText(value) };
  const [, name, tag, digest] = /^(.*?)(?::([^:/@]+))?(?:@(.*))?$/s.exec(scalarText(value)) ?? [];
  return { name, tag, digest };
}

/** An old field's value in the form of a new one, if it has that part. */
function converted(old: Site, site: Site): JsonValue | undefined {
  const { part } = site.marker;
  if (old.marker.part === part) return old.value;
  if (part) return partsOf(old)[part];
  return old.marker.part === 'tag' ? `${partsOf(site).name}:${scalarText(old.value)}` : undefined;
}

/** Pairs the app's marked fields with those of a tree, through renames and moves of fields, objects and policies. */
export function matchSites(
  sites: readonly Site[],
  policies: Policies,
  olds: readonly Site[],
  oldPolicies: Policies,
): Map<Site, Match> {
  const matches = new Map<Site, Match>();
  const pass = (
    among: readonly Site[],
    keyOf: (site: Site, from: Policies) => string | undefined,
    isDoubtful: (old: Site, site: Site) => boolean | 'unrelated' = () => false,
  ): Site[] => {
    const open = sites.filter((site) => !matches.has(site));
    if (open.length === 0) return [];
    const groups = groupBy(among, (old) => keyOf(old, oldPolicies));
    const taken = new Set<Site>();
    for (const site of open) {
      const key = keyOf(site, policies);
      const fitting = (key === undefined ? [] : (groups.get(key) ?? [])).filter(
        (old) => converted(old, site) !== undefined && isDoubtful(old, site) !== 'unrelated',
      );
      const old = fitting.find((other) => !taken.has(other)) ?? fitting[0];
      if (!old) continue;
      taken.add(old);
      const value = converted(old, site)!;
      matches.set(site, { ...old, value, isDoubtful: isDoubtful(old, site) === true });
    }
    return among.filter((old) => !taken.has(old));
  };
  const images = (old: Site, site: Site): (string | undefined)[] => [oldPolicies.imageOf(old), policies.imageOf(site)];

  let left = pass(olds, (site) => `${placeOf(site)} ${settingOf(site)}`);
  // A further field of an object gets what the object has for that policy.
  const ofObject = new Set(pass(olds, (site) => `${site.object.key} ${settingOf(site)}`));
  left = left.filter((old) => ofObject.has(old));
  // From here on, a field that is gone may give its value to several.
  const used = new Set<Site>();
  const keys: ((site: Site, from: Policies) => string | undefined)[] = [
    settingOf,
    policyOf,
    (site, from) => from.imageOf(site) && `${placeOf(site)} ${from.imageOf(site)}`,
    (site, from) => from.imageOf(site) && `${site.object.key} ${from.imageOf(site)}`,
    (site, from) => from.imageOf(site),
  ];
  for (const keyOf of keys) {
    const rest = new Set(pass(left, keyOf));
    for (const old of left) if (!rest.has(old)) used.add(old);
  }
  left = left.filter((old) => !used.has(old));

  // Only the user knows whether these are the same image: in one field, or where a policy is not in the tree.
  left = pass(left, placeOf, (old, site) => images(old, site).some((image) => image !== undefined));
  pass(
    left,
    ({ object, marker }) => `${object.id.kind} ${formatField(marker.field)}`,
    (old, site) => images(old, site).includes(undefined) || 'unrelated',
  );
  return matches;
}
