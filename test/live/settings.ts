import * as fs from 'node:fs';
import * as path from 'node:path';

export const CONTROLLERS = ['source-controller', 'kustomize-controller', 'helm-controller'] as const;

/** The folder that holds the controllers' binaries. */
export function controllersFolder(): string {
  const folder = process.env.FLUXCDK_CONTROLLERS;
  if (!folder || !CONTROLLERS.every((name) => fs.existsSync(path.join(folder, name)))) {
    throw new Error(`Set FLUXCDK_CONTROLLERS to a folder that holds ${CONTROLLERS.join(', ')} (see CONTRIBUTING.md).`);
  }
  return path.resolve(folder);
}

function wholeNumber(variable: string, usual: number, least: number): number {
  const value = Number(process.env[variable] || usual);
  if (!Number.isInteger(value) || value < least)
    throw new Error(`${variable} has to be a whole number, ${least} or more.`);
  return value;
}

export const FLEETS = wholeNumber('FLUXCDK_FLEETS', 100, 0);
export const CHANGES = wholeNumber('FLUXCDK_CHANGES', 100, 0);
export const RELEASES = wholeNumber('FLUXCDK_RELEASES', 100, 0);
export const FIRST_SEED = wholeNumber('FLUXCDK_SEED', 1, 0);
export const SERVERS = wholeNumber('FLUXCDK_SERVERS', 1, 1);
/** Tries that share a server at a time. A try mostly waits, and a server costs more than a try. */
export const AT_ONCE = wholeNumber('FLUXCDK_AT_ONCE', 12, 1);

/** For a whole run, in milliseconds. Each commit has a limit of its own. */
export const TIME_LIMIT = 24 * 3_600_000;
