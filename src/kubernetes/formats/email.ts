import { compileRe2 } from '../regex';
import { parseIp } from './ip';

const ATOM = String.raw`[^\x00-\x20\x7f()<>\[\]:;@\\,".]+`;
const DOT_ATOM = String.raw`${ATOM}(\.${ATOM})*`;
const QUOTED_CHARACTER = String.raw`([^\x00-\x08\x0a-\x1f\x7f"\\]|\\[^\x00-\x08\x0a-\x1f\x7f])`;
const DOMAIN = String.raw`(${DOT_ATOM}|\[[\da-fA-F:.]+\])`;
const ADDRESS = String.raw`[ \t]*(${DOT_ATOM}|"${QUOTED_CHARACTER}+")@[ \t]*${DOMAIN}`;
const PHRASE = String.raw`([ \t]*(${ATOM}|\.|"${QUOTED_CHARACTER}*"))+[ \t]*`;
const COMMENTS = String.raw`[ \t]*(\(([^()]|\([^()]*\))*\)[ \t]*)*`;
const MAILBOX = String.raw`(${ADDRESS}|(${PHRASE}${COMMENTS})?[ \t]*<${ADDRESS}>)${COMMENTS}`;

/** Whether Go's `mail.ParseAddress` takes it: an address, with or without a name, or a group of one (RFC 5322). */
export function isEmail(text: string): boolean {
  const literal = /@[ \t]*\[([^[\]]*)\][>; \t]*$/.exec(text)?.[1];
  if (literal !== undefined && !parseIp(literal)) return false;
  return compileRe2(`^(${MAILBOX}|${PHRASE}:${MAILBOX};${COMMENTS})$`).test(text);
}
