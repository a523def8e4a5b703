/** Go is sure to fail on the template. The message holds no value of an input. */
export class TemplateFailure extends Error {}

/** The template leaves the subset that is evaluated exactly, so nothing is known of its output. */
export class Inexact extends Error {}

export function fail(message: string): never {
  throw new TemplateFailure(message);
}

export function inexact(what: string): never {
  throw new Inexact(what);
}
