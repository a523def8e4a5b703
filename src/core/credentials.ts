export const HIDDEN = '***';

/** A password may hold an unescaped `/` or `@`, but digits before a slash are a port. */
const USER_INFO = /(?<=:\/\/)(?:[^\s/:"]{0,500}:(?!\d+\/|\$\{\w+\}\/)[^\s"]{0,4000}|[^\s/"]{1,4000})@/g;
/** Without a scheme, it is told from `user:ann@example.com` and `image:tag@sha256:…` by what follows the host. */
const BARE_USER_INFO =
  /(?<![^\s"'`(=])[\w.%+-]{1,500}:[^\s"/]{1,4000}@(?!sha\d+:|blake3:)(?=[a-z][\w.-]*(?:[/(]|:\d))/gi;
const IN_QUERY = /(?<=[?&][\w.-]{0,40}(?:token|password|passwd|secret|signature|sig|api_?key)=)(?!\$\{)[^\s&"'`]+/gi;
/** The one user name that is no secret, and variables that stand for one. */
const HARMLESS = /^(?:git|(?:[\w.-]+:|\$\{\w+\}:)?\$\{\w+\})@$/;

/** Text without the credentials of the URLs in it. A user name goes too, since it may be a token. */
export function hideCredentials(text: string): string {
  const hide = (info: string): string => (HARMLESS.test(info) ? info : `${HIDDEN}@`);
  const rest = text.includes('@') ? text.replace(USER_INFO, hide).replace(BARE_USER_INFO, hide) : text;
  return rest.includes('://') && rest.includes('?') ? rest.replace(IN_QUERY, HIDDEN) : rest;
}
