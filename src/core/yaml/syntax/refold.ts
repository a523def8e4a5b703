import { Cursor } from './cursor';
import { scanBlock } from './scalars';

/** Text that Go's writer puts in double quotes, whatever style it had. */
export const NEVER_BLOCK = /[^\t\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]| (?:[\n\u2028\u2029]|$)/;

/**
 * What becomes of a `>` block's text when kustomize writes it out and reads it again. To decide whether a line break
 * needs doubling, Go's writer looks at the start of the text instead of at the next line. So it adds an empty line
 * before a further indented one, and in text that starts indented it loses the breaks between the others.
 * `yaml_emitter_write_folded_scalar` in https://github.com/yaml/go-yaml/blob/v3.0.4/emitterc.go
 */
export function refold(text: string): string {
  if (!/[^\n]\n/.test(text) || NEVER_BLOCK.test(text) || /[\u2028\u2029]/.test(text)) return text;
  const doubles = !/^\n*[ \t]/.test(text);
  const lines = text.replace(/([^\n]+)(\n?)/g, (_, line: string, end: string) =>
    doubles && !/^[ \t]/.test(line) ? ` ${line}${end}${end}` : ` ${line}${end}`,
  );
  const chomping = text.endsWith('\n\n') ? '+' : text.endsWith('\n') ? '' : '-';
  return scanBlock(new Cursor(`>1${chomping}\n${lines}`), 0, () => {});
}
