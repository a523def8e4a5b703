import { isObject } from '../../core/json';
import { isOpaque } from '../opaque';
import { all, each, fields, needs, oneOf, text, uniqueBy } from './checks';

import { quote, type Field } from './field';
import { domain, inAnyCase, letterFirstLabel } from './names';

const TYPES = oneOf('object', 'array', 'string', 'integer', 'number', 'boolean');
const UNSUPPORTED = ['$ref', 'id', 'definitions', 'dependencies', 'patternProperties', 'additionalItems'];

/** What the server asks of every level of a CRD's schema. */
function structuralSchema(root: Field): void {
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const { value } = node;
    if (!isObject(value)) continue;
    if (value.type) TYPES(node.at('type'));
    else if (!value['x-kubernetes-int-or-string'] && !value['x-kubernetes-preserve-unknown-fields']) {
      node.at('type').missing('in the schema of a CRD');
    }
    if (value.type === 'array' && !value.items) node.at('items').missing('when the type is array');
    if (value.uniqueItems === true) node.at('uniqueItems').refuse('cannot be true', 'Use x-kubernetes-list-type: set.');
    for (const name of UNSUPPORTED) {
      const keyword = value[name];
      const isUsed = isObject(keyword) ? Object.keys(keyword).length > 0 : Boolean(keyword);
      if (isUsed) node.at(name).refuse('is not supported in the schema of a CRD');
    }
    const properties = node.at('properties').entries();
    if (properties.length > 0 && (value.additionalProperties ?? true) !== true) {
      node.at('additionalProperties').refuse('cannot be set together with properties');
    }
    for (const child of properties) pending.push(child);
    if (value.items) pending.push(node.at('items'));
    if (value.additionalProperties) pending.push(node.at('additionalProperties'));
  }
}

function oneStorageVersion(list: Field): void {
  const flags = list.items().map((version) => version.at('storage').value);
  const stored = flags.filter((flag) => flag === true).length;
  if (flags.length > 0 && stored !== 1 && !flags.some(isOpaque)) {
    list.refuse(`must have exactly one version with storage: true, not ${stored}`);
  }
}

function namedAfterItsKind(root: Field): void {
  const [plural, group] = [root.at('spec').at('names').at('plural').text, root.at('spec').at('group').text];
  if (!plural || !group || isOpaque(plural) || isOpaque(group)) return;
  const name = root.at('metadata').at('name');
  if (name.text && name.text !== `${plural}.${group}`) name.invalid(`must be ${quote(`${plural}.${group}`)}`);

  const approval = root.at('metadata').at('annotations').at('api-approved.kubernetes.io');
  if (/(^|\.)(k8s|kubernetes)\.io$/.test(group) && approval.isEmpty) approval.missing("in Kubernetes' own groups");
}

const label = text(letterFirstLabel);
const kindName = text(inAnyCase(letterFirstLabel));
const column = fields({
  type: oneOf('string', 'integer', 'number', 'boolean', 'date'),
  jsonPath: text((path) => (path.startsWith('.') ? undefined : 'must start with "."')),
});
const version = fields(
  {
    name: label,
    additionalPrinterColumns: each(column),
    schema: fields({ openAPIV3Schema: structuralSchema }, needs('openAPIV3Schema')),
  },
  needs('name', 'schema'),
);

export const customResourceDefinition = fields(
  {
    spec: fields(
      {
        group: text(domain(2)),
        scope: oneOf('Namespaced', 'Cluster'),
        names: fields(
          { plural: label, singular: label, kind: kindName, listKind: kindName, shortNames: each(label) },
          needs('plural', 'kind'),
        ),
        conversion: fields({ strategy: oneOf('None', 'Webhook') }),
        versions: all(each(version), uniqueBy('name'), oneStorageVersion),
        preserveUnknownFields: (field) => {
          if (field.value === true) field.refuse('cannot be true', 'Use x-kubernetes-preserve-unknown-fields.');
        },
      },
      needs('group', 'scope', 'names', 'versions'),
    ),
  },
  needs('spec'),
  namedAfterItsKind,
);
