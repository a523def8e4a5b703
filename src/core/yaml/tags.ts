import { syntaxError } from './fault';
import { normalTimestamp, resolvePlain, type Dialect, type Scalar } from './scalars';

const FITS = new Map<string, (value: Scalar) => boolean>([
  ['!!null', (value) => value === null],
  ['!!bool', (value) => typeof value === 'boolean'],
  ['!!int', (value) => typeof value === 'bigint' || Number.isInteger(value)],
  ['!!float', (value) => typeof value === 'bigint' || typeof value === 'number'],
]);

/** The value that Go gives to a scalar with an explicit tag. One that it does not know leaves the text as it is. */
export function resolveTagged(written: string, text: string, dialect: Dialect, offset: number): Scalar {
  const tag = written.replace(/^!<tag:yaml\.org,2002:(.*)>$/, '!!$1');
  const fits = FITS.get(tag);
  let value: Scalar | undefined = text;
  if (fits) {
    value = resolvePlain(text, dialect);
    if (!fits(value)) value = undefined;
  } else if (tag === '!!binary') value = decodeBase64(text.replaceAll('\n', ''));
  else if (tag === '!!timestamp')
    value = dialect === 'kustomize' ? normalTimestamp(text) : normalTimestamp(text) && text;
  if (value === undefined) throw syntaxError(offset, `The value does not fit its tag, \`${tag}\`.`);
  return value;
}

function decodeBase64(text: string): string | undefined {
  return text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text)
    ? Buffer.from(text, 'base64').toString()
    : undefined;
}
