import * as fs from 'node:fs';
import * as path from 'node:path';
import { SETTINGS_FILE } from '../../repository/settings/settings';
import { FluxcdkError, UsageError } from '../../core/errors';
import { formatJson, stringAt, type JsonObject } from '../../core/json';
import { displayPath, toPosix } from '../../core/system/paths';
import { readFileText } from '../../core/system/read';
import { MissingToolError } from '../../core/system/run';
import { BOT_WORKFLOW_FILE, botWorkflow } from './bot-workflow';
import { dependencyOnSelf, type Dependency } from './dependency';
import { WORKFLOW_FILE, projectFiles } from './files';
import { parsePackage } from './merge';
import { RENOVATE_FILES, renovateConfig } from './renovate';
import { STARTER_FILES, starterFiles } from './starter';
import { Surroundings } from './surroundings';
import type { InitOptions, InitResult, ProjectFile } from './types';
import { workflow } from './workflow';
import { planFiles, writePlanned } from './write';

export async function init(options: InitOptions = {}): Promise<InitResult> {
  const dir = path.resolve(options.dir ?? '.');
  if (fs.existsSync(dir) && !fs.statSync(dir).isDirectory())
    throw new UsageError(`${displayPath(dir)} is not a folder.`);
  if (options.fluxcdk?.trim() === '') throw new UsageError('The dependency on fluxcdk is empty.');
  if (/https?:\/\/[^/]*@/.test(options.fluxcdk ?? '')) {
    throw new UsageError(
      'The URL of fluxcdk holds credentials, which would be committed. Leave them to git or .npmrc.',
    );
  }

  const around = new Surroundings(dir);
  // Half a starter would not compile against someone else's other half.
  const inTheWay = [SETTINGS_FILE, ...STARTER_FILES].filter((name) => fs.existsSync(path.join(dir, name)));
  const isNew = inTheWay.length === 0;
  if (!isNew && !inTheWay.includes(SETTINGS_FILE) && !inTheWay.includes('main.ts')) {
    throw new FluxcdkError(`${inTheWay[0]} is in the way. Make the project in a folder of its own.`);
  }
  if (isNew) around.check();

  const dependency = await dependencyFor(dir, options.fluxcdk);
  const notes = isNew ? around.notes() : [`${inTheWay[0]} is there already, so no app was written.`];
  const bot = botFiles(around, dir, notes);
  const filesWith = (flux: readonly FluxModule[]): Record<string, string | Uint8Array> => ({
    ...(isNew && { ...starterFor(around, dir, flux), ...around.ignoreExceptions() }),
    ...scaffold(around, dir, { fluxcdk: dependency.spec, imports: flux.length > 0 ? ['flux'] : [], tests: isNew }),
    ...bot,
    ...dependency.files,
  });
  // The import writes at once, so whatever can be refused is tried before it.
  planFiles(dir, filesWith([]));
  const flux = isNew && options.importFlux !== false ? await importFlux(dir, notes) : [];
  const files = writePlanned(planFiles(dir, filesWith(flux)));

  if (around.project !== '' && around.entries.length === 0) {
    notes.push(
      `GitHub and Renovate read .github/ and renovate.json only at the top of the repository: move them to ${around.top}.`,
    );
  }
  const kept = files.find(({ file, action }) => action === 'kept' && toPosix(file).endsWith(WORKFLOW_FILE))?.file;
  if (kept && fs.statSync(kept, { throwIfNoEntry: false })?.isFile() && !readFileText(kept).includes('import --check'))
    notes.push(
      `${displayPath(kept)} lacks checks that this version writes. To get them, delete it and run init again.`,
    );
  if (isOld(flux)) notes.push('HelmApp needs Flux 2.3 or later. With your version, use the classes in imports/.');
  if (dependency.spec.startsWith('git+file:')) notes.push('fluxcdk comes from a git URL that CI cannot reach.');
  return { dir, files: [...files, ...flux.map(({ file }): ProjectFile => ({ file, action: 'created' }))], notes };
}

function packageIn(dir: string): JsonObject {
  const file = path.join(dir, 'package.json');
  return fs.existsSync(file) ? parsePackage(readFileText(file), displayPath(file)) : {};
}

async function dependencyFor(dir: string, chosen: string | undefined): Promise<Dependency> {
  const existing = packageIn(dir);
  const spec =
    stringAt(existing, 'dependencies', 'fluxcdk') ?? stringAt(existing, 'devDependencies', 'fluxcdk') ?? chosen;
  return spec === undefined ? dependencyOnSelf() : { spec, files: {} };
}

function scaffold(
  { top, project, entries }: Surroundings,
  dir: string,
  options: { fluxcdk: string; imports: string[]; tests: boolean },
): Record<string, string> {
  const { [WORKFLOW_FILE]: _workflow, ...files } = projectFiles({ ...options, name: path.basename(dir) });
  const script = stringAt(packageIn(dir), 'scripts', 'test');
  // What `npm init` writes there only fails.
  const tests = script === undefined ? options.tests : !script.includes('no test specified');
  // Jest refuses to run with two configurations.
  if (fs.existsSync(dir) && fs.readdirSync(dir).some((name) => name.startsWith('jest.config.'))) {
    const { jest: _jest, ...manifest } = JSON.parse(files['package.json'] ?? '{}') as JsonObject;
    files['package.json'] = formatJson(manifest);
  }
  // A repository with no clusters may be any that happens to lie around the folder, so leave it alone.
  return { ...files, [path.join(entries.length > 0 ? top : dir, WORKFLOW_FILE)]: workflow({ folder: project, tests }) };
}

/** Renovate's configuration, and the workflow that completes its pull requests. */
function botFiles(around: Surroundings, dir: string, notes: string[]): Record<string, string> {
  const top = around.entries.length > 0 ? around.top : dir;
  const config = renovateConfig(around.project, around.generated());
  const theirs = RENOVATE_FILES.map((name) => path.join(top, name)).find(
    (file) => fs.existsSync(file) && fs.statSync(file).isFile(),
  );
  const text = theirs && readFileText(theirs);
  const isForeign = theirs !== undefined && !text?.includes('`fluxcdk lock`');
  // Renovate reads one configuration only, so beside the repository's own ours is a preset.
  if (isForeign && !text?.includes(':fluxcdk-renovate'))
    notes.push(`Add "local>OWNER/REPOSITORY:fluxcdk-renovate" to "extends" in ${displayPath(theirs)}.`);
  return {
    [isForeign ? path.join(top, 'fluxcdk-renovate.json') : (theirs ?? path.join(top, 'renovate.json'))]: config,
    [path.join(top, BOT_WORKFLOW_FILE)]: botWorkflow(around.project),
  };
}

function starterFor(around: Surroundings, dir: string, flux: readonly FluxModule[]): Record<string, string> {
  const clusters = around.clusters();
  return starterFiles({
    clusters,
    layer: clusters.length > 0 ? around.freeLayerName() : 'apps',
    root: toPosix(path.relative(dir, path.join(around.top, around.root))) || undefined,
    isOldFlux: isOld(flux),
    flux: new Map(flux.map(({ file, kinds }) => [`./imports/${path.basename(file, '.ts')}`, kinds])),
  });
}

interface FluxModule {
  readonly file: string;
  readonly kinds: readonly string[];
}

/** HelmRelease v2 came with Flux 2.3. */
function isOld(flux: readonly FluxModule[]): boolean {
  return flux.length > 0 && !flux.some(({ file }) => /\bHelmReleaseV2\b/.test(readFileText(file)));
}

async function importFlux(dir: string, notes: string[]): Promise<readonly FluxModule[]> {
  const { importSources } = require('../import/import') as typeof import('../import/import');
  const output = path.join(dir, 'imports');
  try {
    if (fs.existsSync(output) && (!fs.statSync(output).isDirectory() || fs.readdirSync(output).length > 0)) {
      throw new FluxcdkError(`${displayPath(output)} is there already.`);
    }
    return (await importSources(['flux'], { cwd: dir, output, save: false })).modules;
  } catch (error) {
    if (!(error instanceof FluxcdkError)) throw error;
    const cause = error instanceof MissingToolError ? '`flux` is not on PATH.' : error.message;
    notes.push(`${cause} So the app is checked against the bundled Flux schemas, not those of your version.`);
    return [];
  }
}
