import type { FieldPath } from './json';

export interface SourceLocation {
  /** Relative to the working directory when it is below it, with forward slashes. */
  readonly file: string;
  readonly line?: number;
}

/** Where an object came from. Finding a line costs time, so it is done only when a finding needs one. */
export interface Origin {
  /** The line of the field in a YAML file, or the line of TypeScript that made the object. */
  locate(field?: FieldPath): SourceLocation | undefined;
  /** The path in the construct tree, for an object that an app made. */
  readonly construct?: string;
}

export const NO_ORIGIN: Origin = { locate: () => undefined };

export function formatLocation({ file, line }: SourceLocation): string {
  return line === undefined ? file : `${file}:${line}`;
}

/** `main.ts:41`, for a message that names a second place. */
export function formatOrigin(origin: Origin): string {
  const location = origin.locate();
  return location ? formatLocation(location) : (origin.construct ?? 'an unknown place');
}
