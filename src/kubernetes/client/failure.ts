import { FluxcdkError } from '../../core/errors';

/** What kubectl said went wrong. */
export interface Failure {
  readonly message: string;
  /** The API server's reason, such as `NotFound` or `Forbidden`. */
  readonly reason?: string;
  /**
   * Whether trying again can help. A `doubtful` failure is retried for a short while only, and so is a server that is
   * `unreachable` unless it has answered before: then it is restarting, and not a wrong address.
   */
  readonly nature: 'transient' | 'unreachable' | 'doubtful' | 'permanent';
}

export class KubectlError extends FluxcdkError {
  override name = 'KubectlError';

  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

const FROM_SERVER = /^Error from server(?: \((\w+)\))?: /;
const LOG_LINE = /^[IWEF]\d{4} \d\d:\d\d:\d\d\.\d+ /;
const WARNING = /^Warning: /;
const ADVICE = /^(ensure CRDs are installed first|See .* for help.*)$/;
const CONFLICT_ADVICE = /\nPlease review the fields above[^]*?#conflicts/g;
/** The API that an object needs is not in discovery, or not yet on the replica that answered. */
const UNSERVED = /^(resource mapping not found|unable to recognize|the server could not find the requested resource)/;

/** The first match decides. Messages quote the user's own text, so what is sure to be permanent comes first. */
const NATURES: readonly (readonly [RegExp, Failure['nature']])[] = [
  [/^(The \w+ (".*" )?is invalid|Apply failed with \d+ conflict|You must be logged in)/, 'permanent'],
  [/^admission webhook ".*" denied the request|^failed to (create typed \w+|convert new) object/, 'permanent'],
  [/^etcdserver: request is too large|larger than max/, 'permanent'],
  [/failed calling webhook|conversion webhook for .* failed|^etcdserver: /, 'transient'],
  [/x509: |tls: |getting credentials|HTTP response to HTTPS|asked for the client to provide credentials/, 'permanent'],
  [
    /was refused|connection refused|actively refused|no such host|no route to host|network is unreachable/,
    'unreachable',
  ],
  [
    /\bEOF\b|connection reset|broken pipe|forcibly closed|closed network connection|closed idle connection/,
    'transient',
  ],
  [/http2: |stream error|transport connection broken|error when reading response|^Unable to connect/, 'transient'],
  [/i\/o timeout|handshake timeout|deadline exceeded|Client\.Timeout|request canceled/, 'transient'],
  [/unable to handle the request|too many requests|an error on the server/i, 'transient'],
];

function natureOf(message: string, fromServer: boolean, reason: string | undefined): Failure['nature'] {
  switch (reason) {
    case undefined:
      break;
    case 'InternalError':
    case 'ServerTimeout':
    case 'ServiceUnavailable':
    case 'Timeout':
    case 'TooManyRequests':
      return /^admission webhook ".*" denied the request/.test(message) ? 'permanent' : 'transient';
    case 'NotFound':
      return UNSERVED.test(message) ? 'transient' : 'permanent';
    case 'Forbidden':
      // Admission reads from caches and from what controllers fill in, and both lag behind a new namespace.
      return /error looking up service account|status unknown for quota|not yet ready to handle request/.test(message)
        ? 'doubtful'
        : 'permanent';
    default:
      return 'permanent';
  }
  const known = NATURES.find(([pattern]) => pattern.test(message))?.[1];
  if (known) return known;
  if (UNSERVED.test(message)) return 'transient';
  // kubectl hides the status code. A reply with no reason is a 5xx, but the server also sends 500 for some bad input.
  return fromServer ? 'doubtful' : 'permanent';
}

/** kubectl's error output without its logs, warnings and advice. */
function errorLines(stderr: string): string[] {
  const lines = stderr.replaceAll('\r\n', '\n').replace(CONFLICT_ADVICE, '').split('\n');
  return lines.filter((line) => line.trim() !== '' && ![LOG_LINE, WARNING, ADVICE].some((noise) => noise.test(line)));
}

export function warningLines(stderr: string): string[] {
  return stderr.split(/\r?\n/).flatMap((line) => (WARNING.test(line) ? [line.replace(WARNING, '')] : []));
}

/** Reads kubectl's error output as one failure. */
export function failureOf(stderr: string): Failure {
  const lines = errorLines(stderr).map((line) => line.trimEnd());
  // A login plugin may have printed something first.
  const start = Math.max(
    0,
    lines.findIndex((line) => FROM_SERVER.test(line)),
  );
  const text = lines.slice(start).join('\n');
  const server = FROM_SERVER.exec(text);
  const reason = server?.[1];
  const message = text.replace(server ? FROM_SERVER : /^error: /, '') || 'kubectl failed and gave no reason.';
  return { message, ...(reason && { reason }), nature: natureOf(message, server !== null, reason) };
}

/**
 * One failure for each of the objects that a kubectl run did not finish, in their order. There is no answer when the
 * output does not show which error is whose.
 */
export function failuresOf(stderr: string, objects: number): Failure[] | undefined {
  if (objects === 1) return [failureOf(stderr)];
  const failures = errorLines(stderr).map(failureOf);
  // kubectl prints the kinds that it cannot look up first, whatever their place in its input.
  const isInOrder = !failures.some(({ reason, message }) => reason === undefined && UNSERVED.test(message));
  if (failures.length === objects && isInOrder) return failures;
  const isOutage = failures.every(({ nature }) => nature !== 'permanent');
  return isOutage ? Array<Failure>(objects).fill(failures[0] ?? failureOf(stderr)) : undefined;
}
