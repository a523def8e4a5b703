import { hideCredentials } from './credentials';

/** A failure that the user can mend. The command prints its message, with no stack trace, and exits with 1. */
export class FluxcdkError extends Error {
  override name = 'FluxcdkError';

  constructor(message = '', options?: { readonly cause?: unknown }) {
    super(hideCredentials(message), options);
  }
}

/** Wrong use of the command, which exits with 2. */
export class UsageError extends FluxcdkError {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  // Not `instanceof`: under jest, Node's own errors come from another realm.
  const message = (error as { message?: unknown } | null | undefined)?.message;
  return typeof message === 'string' ? message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}
