import type { JsonValue } from '../core/json';

/**
 * 50 bits that tell a value from an edited one. They guard against accidents, not forgery. Every synth takes one for
 * each object, and `createHash` over JSON text costs several times as much. Stored in `.fluxcdk.json`: never change it.
 */
export function fingerprintOf(value: JsonValue): string {
  const lanes: Lanes = [1, 2];
  addValue(lanes, value);
  return (lanes[0] >>> 7).toString(36) + (lanes[1] >>> 7).toString(36);
}

type Lanes = [number, number];

function addValue(lanes: Lanes, value: JsonValue): void {
  if (typeof value === 'string') return addText(lanes, value, 1);
  if (typeof value !== 'object' || value === null) return addText(lanes, String(value), 2);
  addText(lanes, Array.isArray(value) ? '[' : '{', 3);
  for (const key of Object.keys(value)) {
    addText(lanes, key, 4);
    addValue(lanes, (value as Record<string, JsonValue>)[key]!);
  }
  addText(lanes, '', 5);
}

/** The text, and then a code that no character has. Each step is reversible, so it loses none of the earlier ones. */
function addText(lanes: Lanes, text: string, end: number): void {
  let a = lanes[0];
  let b = lanes[1];
  for (let index = 0; index <= text.length; index++) {
    const code = index < text.length ? text.charCodeAt(index) : -end;
    a = Math.imul(a ^ (a >>> 15) ^ code, 0x85ebca6b);
    b = Math.imul(b ^ (b >>> 13) ^ code, 0xc2b2ae35);
  }
  lanes[0] = a;
  lanes[1] = b;
}
