import { isObject } from '../../core/json';
import { isOpaque } from '../opaque';
import { millisOf } from './amount';
import { all, atMostOne, between, each, exactlyOne, fields, needs, oneOf, text } from './checks';
import { podField } from './container';
import type { Field } from './field';
import { templateMeta } from './metadata';
import { absolutePath, dnsLabel, dnsSubdomain, inAnyCase, noBacksteps, qualifiedName, relativePath } from './names';
import { labelSelector, nodeSelector } from './selectors';

function fileMode(field: Field): void {
  const mode = field.number ?? 0;
  if (mode >= 0 && mode <= 0o777) return;
  const octal = /^[0-7]{3}$/.test(String(mode)) ? parseInt(String(mode), 8) : undefined;
  field.invalid('must be between 0 and 511, which is 777 in octal', octal ? `Octal ${mode} is ${octal}.` : undefined);
}

const filePath = text(relativePath);
const items = each(fields({ path: filePath, mode: fileMode }, needs('key', 'path')));
const podFile = fields(
  { path: filePath, mode: fileMode, fieldRef: podField('metadata.labels', 'metadata.annotations') },
  needs('path'),
  exactlyOne('fieldRef', 'resourceFieldRef'),
);
const hostPath = fields({ path: text(noBacksteps) }, needs('path'));
const nfs = fields({ path: text(absolutePath) }, needs('server', 'path'));

const projection = fields(
  {
    configMap: fields({ items }, needs('name')),
    secret: fields({ items }, needs('name')),
    downwardAPI: fields({ items: each(podFile) }),
    serviceAccountToken: fields({ expirationSeconds: between(600, 2 ** 32) }, needs('path')),
  },
  atMostOne('configMap', 'secret', 'downwardAPI', 'serviceAccountToken'),
);

const accessModes = all(each(oneOf('ReadWriteOnce', 'ReadOnlyMany', 'ReadWriteMany', 'ReadWriteOncePod')), (list) => {
  const modes = new Set(list.items().map((mode) => mode.text));
  if (modes.size > 1 && modes.has('ReadWriteOncePod')) list.refuse('cannot mix ReadWriteOncePod with other modes');
});

function checkStorage(amounts: Field): void {
  const storage = amounts.at('storage');
  if (!storage.isSet) storage.missing();
  else if ((millisOf(storage) ?? 1) <= 0) storage.invalid('must be more than 0');
}

const dataSource = fields({ apiGroup: text(dnsSubdomain) }, needs('kind', 'name'), (source) => {
  const [group, kind] = [source.at('apiGroup'), source.at('kind').text ?? 'PersistentVolumeClaim'];
  if (group.isEmpty && kind !== 'PersistentVolumeClaim' && !isOpaque(kind)) group.missing(`for the kind ${kind}`);
});

const driverName = text(inAnyCase(dnsSubdomain));

export const claimSpec = fields(
  { accessModes, storageClassName: text(dnsSubdomain), selector: labelSelector, dataSourceRef: dataSource },
  needs('accessModes'),
  (spec) => checkStorage(spec.at('resources').at('requests')),
);

function oneSource(volume: Field): void {
  // A server that has image volumes turned off drops that source.
  const [first, second] = volume.entries().filter(({ step, value }) => isObject(value) && step !== 'image');
  if (first && second) second.refuse(`cannot be set together with ${first.step}: a volume has one source`);
}

export const volume = fields(
  {
    name: text(dnsLabel),
    configMap: fields({ defaultMode: fileMode, items }, needs('name')),
    secret: fields({ defaultMode: fileMode, items }, needs('secretName')),
    projected: fields({ defaultMode: fileMode, sources: each(projection) }),
    downwardAPI: fields({ defaultMode: fileMode, items: each(podFile) }),
    persistentVolumeClaim: fields({}, needs('claimName')),
    ephemeral: fields(
      { volumeClaimTemplate: fields({ metadata: templateMeta, spec: claimSpec }, needs('spec')) },
      needs('volumeClaimTemplate'),
    ),
    emptyDir: fields({
      sizeLimit: (limit) => {
        if ((millisOf(limit) ?? 0) < 0) limit.invalid('must not be negative');
      },
    }),
    csi: fields({ driver: driverName }, needs('driver')),
    hostPath,
    nfs,
  },
  needs('name'),
  oneSource,
);

export const persistentVolumeClaim = fields({ spec: claimSpec }, needs('spec'));

const NOT_SOURCES = ['capacity', 'claimRef', 'nodeAffinity'];

function hasOneSource(spec: Field): void {
  const [first, second] = spec
    .entries()
    .filter(({ step, value }) => isObject(value) && !NOT_SOURCES.includes(`${step}`));
  if (!first) spec.report('missing-field', 'needs a source, such as csi, nfs, local or hostPath');
  else if (second) second.refuse(`cannot be set together with ${first.step}: a volume has one source`);
  if (spec.at('local').isSet && !spec.at('nodeAffinity').isSet) spec.at('nodeAffinity').missing('for a local volume');
}

export const persistentVolume = fields(
  {
    spec: fields(
      {
        accessModes,
        storageClassName: text(dnsSubdomain),
        nodeAffinity: fields({ required: nodeSelector }, needs('required')),
        csi: fields({ driver: driverName }, needs('driver', 'volumeHandle')),
        local: hostPath,
        hostPath,
        nfs,
      },
      needs('accessModes'),
      (spec) => checkStorage(spec.at('capacity')),
      hasOneSource,
    ),
  },
  needs('spec'),
);

export const storageClass = fields({ provisioner: text(inAnyCase(qualifiedName)) }, needs('provisioner'));
