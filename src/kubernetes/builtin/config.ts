import { isOpaque } from '../opaque';
import { fields, keys } from './checks';
import type { Field } from './field';
import { dataKey } from './names';

const MAX_BYTES = 1024 * 1024;
const entries = keys(dataKey);

function checkSize(plain: Field, encoded: Field): void {
  let bytes = 0;
  for (const { text = '' } of plain.entries()) bytes += isOpaque(text) ? 0 : Buffer.byteLength(text);
  for (const { text = '', step } of encoded.entries()) {
    if (!isOpaque(text) && !plain.at(step).isSet) bytes += Buffer.byteLength(text.replace(/\s/g, ''), 'base64');
  }
  if (bytes > MAX_BYTES) (plain.isSet ? plain : encoded).refuse(`holds ${bytes} bytes, but the limit is ${MAX_BYTES}`);
}

export const configMap = fields({ data: entries, binaryData: entries }, (root) => {
  const [data, binary] = [root.at('data'), root.at('binaryData')];
  for (const entry of binary.entries())
    if (data.at(entry.step).value !== undefined) entry.refuse('is a key of data too');
  checkSize(data, binary);
});

const KEYS_OF_TYPE = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
]);

function isJsonMap(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && !Array.isArray(value);
  } catch {
    return false;
  }
}

// No message here may quote a value.
function secretFitsType(root: Field): void {
  const type = root.at('type').text ?? '';
  const [plain, encoded] = [root.at('stringData'), root.at('data')];
  const entry = (key: string): Field =>
    encoded.at(key).value !== undefined && plain.at(key).value === undefined
      ? encoded.at(key)
      : (plain.isSet ? plain : encoded).at(key);

  for (const field of (KEYS_OF_TYPE.get(type) ?? []).map(entry)) {
    if (field.value === undefined) field.missing(`in a Secret of the type ${type}`);
    else if (type.includes('docker')) {
      const isPlain = field.path[0] === 'stringData';
      const text = isPlain ? (field.text ?? '') : Buffer.from(field.text ?? '', 'base64').toString();
      if (!isJsonMap(text)) field.refuse('must hold a JSON object');
    }
  }
  if (
    type === 'kubernetes.io/basic-auth' &&
    [entry('username'), entry('password')].every((f) => f.value === undefined)
  ) {
    entry('username').missing(`in a Secret of the type ${type}, unless it has a password`);
  }
  if (type === 'kubernetes.io/service-account-token') {
    const account = root.at('metadata').at('annotations').at('kubernetes.io/service-account.name');
    if (account.isEmpty) account.missing(`in a Secret of the type ${type}`);
  }
  checkSize(plain, encoded);
}

export const secret = fields({ data: entries, stringData: entries }, secretFitsType);
