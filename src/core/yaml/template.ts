import type { Fault } from './fault';
import { lineEnd } from './lines';
import { helmTemplate, yamlSyntax } from './rules';

const ACTION = /\{\{[^{}\n]*\}\}/g;
const UNQUOTED_ACTION = /(?:^ *|[:-] +)\{\{/m;

/**
 * Tells whether a fault comes from Go template actions: it does if it goes away with them. `{{ … }}` also stands in
 * alert rules and dashboards, so their presence alone says nothing.
 */
export function asTemplateFault(
  fault: Fault,
  text: string,
  faultOf: (text: string) => Fault | undefined,
): Fault | undefined {
  if (fault.rule !== yamlSyntax || !text.includes('{{')) return undefined;
  const end = lineEnd(text, fault.offset);
  // At the margin they cannot be part of a `|` block.
  const isEvident = /^\{\{/m.test(text.slice(0, end));
  if (!isEvident && (faultOf(text.replace(/^.+$/gm, withoutActions))?.offset ?? Infinity) <= end) return undefined;
  return {
    rule: helmTemplate,
    offset: Math.min(UNQUOTED_ACTION.exec(text)?.index ?? Infinity, fault.offset),
    message: 'This is a Helm template, not YAML: it has `{{ … }}` actions outside quotes.',
    hint: 'Render it with `helm template` first. If the braces are text, put the value in quotes.',
  };
}

/** Blanks the actions that stand for whole lines, and makes a word of each other one. Offsets stay as they are. */
function withoutActions(line: string): string {
  const isAlone = line.replace(ACTION, '').trim() === '';
  return line.replace(ACTION, (action) => (isAlone || action.includes('indent') ? ' ' : 'x').repeat(action.length));
}
