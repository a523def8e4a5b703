import type { Finding } from '../../core/finding';
import { formatId } from '../../core/identity';
import type { Manifest } from '../../core/manifest';
import type { Catalog } from '../../kubernetes/catalog';
import type { Discovery } from '../../kubernetes/client/discovery';
import type { Failure } from '../../kubernetes/client/failure';
import { inNamespace, placed } from './namespaces';
import type { ObjectClient } from './objects';

/** The objects with an error that rests on the bundled schemas, which may be older than the cluster. */
export function disputed(findings: readonly Finding[], objects: readonly Manifest[], catalog: Catalog): Manifest[] {
  const blamed = new Set(
    findings.flatMap(({ severity, object }) => (severity === 'error' && object ? [formatId(object)] : [])),
  );
  return objects.filter(({ id, key, version }) => {
    const definition = catalog.get(id);
    return blamed.has(key) && id.name && id.kind && version && (!definition || definition.bundled);
  });
}

function rejectsContent({ reason, nature }: Failure): boolean {
  return nature === 'permanent' && (reason === undefined || reason === 'Invalid' || reason === 'BadRequest');
}

/** What the server makes of each object in a dry run, by key. An accepted object has no entry. */
async function dryRun(objects: readonly Manifest[], client: ObjectClient): Promise<Map<string, Failure>> {
  const failures = new Map<string, Failure>();
  const send = (sent: Map<Manifest, string>): Promise<void> =>
    client.send([...sent.keys()], { dryRun: true, forceConflicts: true }, (object, { failure }) => {
      if (failure) failures.set(sent.get(object)!, failure);
      else failures.delete(sent.get(object)!);
    });
  await send(new Map(objects.map((object) => [object, object.key])));
  // A namespace that this apply has yet to create hides the verdict, and any other one serves as well.
  const homeless = objects.filter(({ key }) => failures.get(key)?.message.startsWith('namespaces "'));
  await send(new Map(homeless.map((object) => [inNamespace(object, client.kubectl.context.namespace), object.key])));
  return failures;
}

/** Lets the cluster judge disputed objects. An error stands only if the cluster rejects the object too. */
export async function secondOpinion(
  findings: readonly Finding[],
  objects: readonly Manifest[],
  client: ObjectClient,
  discovery: Discovery,
  catalog: Catalog,
): Promise<Finding[]> {
  await discovery.refresh(objects);
  const { namespace } = client.kubectl.context;
  const sent = new Map(
    objects.flatMap((object) => {
      const served = discovery.find(object);
      return served ? [[object.key, placed(object, served.namespaced, namespace)] as const] : [];
    }),
  );
  const failures = await dryRun([...sent.values()], client);
  const byKey = new Map(objects.map((object) => [object.key, object]));

  return findings.map((finding): Finding => {
    const object = finding.severity === 'error' && finding.object && byKey.get(formatId(finding.object));
    if (!object) return finding;
    const overruled = (hint: string): Finding => ({ ...finding, severity: 'warning', hint });
    const withHint = (hint: string): Finding => ({
      ...finding,
      hint: finding.hint ? `${finding.hint}\n${hint}` : hint,
    });
    const tried = sent.get(object.key);
    const failure = tried && failures.get(tried.key);
    if (tried && !failure) return overruled('The cluster accepts the object, so it is applied.');
    if (failure && rejectsContent(failure)) return withHint(`The cluster rejects the object too: ${failure.message}`);
    // A known group that is absent may yet appear, in any release. One that is there has said all there is to say.
    const isSettled = discovery.hasGroup(object.id.group) || !catalog.get(object.id);
    if (!tried && !discovery.troubleWith(object) && isSettled) {
      return withHint(discovery.describeMissing(object));
    }
    return overruled('The cluster may have another release of this API. It judges the object when its stage comes.');
  });
}
