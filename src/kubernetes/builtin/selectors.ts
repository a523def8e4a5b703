import { isObject } from '../../core/json';
import { isOpaque } from '../opaque';
import { all, each, fields, needs, oneOf, text, type Check } from './checks';
import { quote, type Field } from './field';
import { labels } from './metadata';
import { labelValue, qualifiedName } from './names';

function valuesFitOperator(requirement: Field): void {
  const operator = requirement.at('operator').text;
  const values = requirement.at('values');
  if ((operator === 'In' || operator === 'NotIn') && values.isEmpty) {
    values.missing(`when the operator is ${operator}`);
  } else if ((operator === 'Exists' || operator === 'DoesNotExist') && !values.isEmpty) {
    values.refuse(`cannot be set when the operator is ${operator}`);
  } else if ((operator === 'Gt' || operator === 'Lt') && values.items().length !== 1) {
    values.refuse(`must hold exactly one value when the operator is ${operator}`);
  }
}

function requirements(values: Check, ...moreOperators: string[]): Check {
  const operator = oneOf('In', 'NotIn', 'Exists', 'DoesNotExist', ...moreOperators);
  return each(fields({ key: text(qualifiedName), operator, values }, needs('key', 'operator'), valuesFitOperator));
}

export const labelSelector = fields({ matchLabels: labels, matchExpressions: requirements(each(text(labelValue))) });

const nodeFields = each(fields({ key: oneOf('metadata.name'), operator: oneOf('In', 'NotIn') }, needs('values')));
const nodeTerm = (values: Check): Check =>
  fields({ matchExpressions: requirements(values, 'Gt', 'Lt'), matchFields: nodeFields });

/** A preference may name values that no label can have. */
export const nodePreference = nodeTerm(all());

export const nodeSelector = fields(
  { nodeSelectorTerms: each(nodeTerm(each(text(labelValue)))) },
  needs('nodeSelectorTerms'),
);

/** A label as Go reads it, for which `null` is an empty string. */
const labelText = ({ value }: Field): unknown => (value === null ? '' : value);

function meets(requirement: Field, actual: Field): boolean {
  const label = actual.at(requirement.at('key').text ?? '');
  const allowed = requirement.at('values').items();
  if ([requirement.at('key'), label, ...allowed].some(({ value }) => isOpaque(value))) return true;
  const isListed = allowed.some((value) => labelText(value) === labelText(label));
  switch (requirement.at('operator').text) {
    case 'In':
      return isListed;
    case 'NotIn':
      return !isListed;
    case 'Exists':
      return label.value !== undefined;
    case 'DoesNotExist':
      return label.value === undefined;
    default:
      return true;
  }
}

/** Reports each of the wanted labels that the pods would lack. */
export function checkLabelsMatch(wanted: Field, actual: Field): void {
  for (const entry of wanted.entries()) {
    const label = actual.at(entry.step);
    if (labelText(label) === labelText(entry) || [entry.step, entry.value, label.value].some(isOpaque)) continue;
    if (actual.entries().some(({ step }) => isOpaque(step))) return;
    const found = label.value === undefined ? 'lacks that label' : `has ${quote(label.value)}`;
    entry.refuse(`is ${quote(entry.value)}, but ${actual.name} ${found}`, 'The selector must match the pod template.');
  }
}

/** A workload's selector selects something, and its own pods in particular. */
export function selectsItsPods(spec: Field): void {
  const selector = spec.at('selector');
  if (!isObject(selector.value) || !spec.at('template').isSet) return;
  const actual = spec.at('template').at('metadata').at('labels');
  const wanted = selector.at('matchLabels');
  const expressions = selector.at('matchExpressions');
  if (expressions.isEmpty && Object.keys(wanted.value ?? {}).length === 0) {
    selector.refuse('selects every pod', 'Set matchLabels to the labels of the pod template.');
  }
  checkLabelsMatch(wanted, actual);
  for (const requirement of expressions.items()) {
    if (!meets(requirement, actual)) requirement.refuse(`does not match ${actual.name}`);
  }
}
