import { HIDDEN } from './credentials';
import { stringAt, type JsonObject, type JsonValue } from './json';
import { CIPHERTEXT } from './manifest';

/** A shorter value is masked only where it stands alone, or little of the message would be left. */
const SHORTEST_INSIDE_A_WORD = 4;

function leavesOf(value: JsonValue | undefined): string[] {
  if (value === undefined || value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

const lastAppliedOf = (body: JsonObject): string | undefined =>
  stringAt(body, 'metadata', 'annotations', 'kubectl.kubernetes.io/last-applied-configuration');

/** Whether a Secret has a value that SOPS has not encrypted. */
export function hasPlainValue(body: JsonObject): boolean {
  const values = [body.data, body.stringData, lastAppliedOf(body)].flatMap(leavesOf);
  return values.some((value) => value !== '' && !value.startsWith(CIPHERTEXT));
}

/** The values of a Secret, each as it is and in base64. */
export function secretValues(body: JsonObject): string[] {
  return [
    ...leavesOf(body.data).flatMap((value) => [value, Buffer.from(value, 'base64').toString()]),
    ...leavesOf(body.stringData).flatMap((value) => [value, Buffer.from(value).toString('base64')]),
    ...leavesOf(lastAppliedOf(body)),
  ];
}

/** Whether a key of a Secret is rather a piece of a value, as YAML makes of `{password:text}` and `{key: a,b!}`. */
export function isStrayValue(key: string, value: JsonValue | undefined): boolean {
  return (value === null || value === '') && !/^[\w.-]*$/.test(key);
}

/** A message without these values, whether it quotes them whole, escaped or by the line. */
export function hideValues(message: string, values: readonly string[]): string {
  const lines = values.flatMap((value) => value.split('\n').map((line) => line.trim()));
  const spellings = new Set([...values, ...lines].flatMap((value) => [value, JSON.stringify(value).slice(1, -1)]));
  const quoted = [...spellings].filter((value) => value.trim() !== '' && message.includes(value));
  let text = message;
  for (const value of quoted.sort((a, b) => b.length - a.length)) {
    text = text.replaceAll(value, (_, at: number, whole: string) => {
      const isInsideWord = /\w/.test((whole[at - 1] ?? '') + (whole[at + value.length] ?? ''));
      return isInsideWord && value.length < SHORTEST_INSIDE_A_WORD ? value : HIDDEN;
    });
  }
  return text;
}
