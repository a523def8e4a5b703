import * as fs from 'node:fs';
import * as path from 'node:path';
import { formatJson, stringAt, type JsonObject, type JsonValue } from '../../core/json';
import { ownPackage } from '../../core/system/own-package';
import { readFileBytes, readFileText } from '../../core/system/read';
import { programOutput } from '../../core/system/run';
import { temporaryFolder } from '../../core/system/write';

/** How a new project gets the fluxcdk that is running. */
export interface Dependency {
  /** For `dependencies` in package.json. */
  readonly spec: string;
  /** What the project has to hold for that, by path. */
  readonly files: Readonly<Record<string, Uint8Array>>;
}

/**
 * A git URL, a URL or a version is used again if that is where this copy came from. A copy from anywhere else is
 * packed into the project, since neither CI nor a colleague could reach a path on this machine.
 */
export async function dependencyOnSelf(): Promise<Dependency> {
  const { folder, version } = ownPackage();
  const spec = installedFrom(folder, version);
  if (spec) return { spec, files: {} };
  const file = `vendor/fluxcdk-${version}.tgz`;
  return { spec: `file:${file}`, files: { [file]: await pack(folder) } };
}

/** The spec that installs again the copy in `folder`, going by the project or the npx cache that holds it. */
export function installedFrom(folder: string, version: string): string | undefined {
  const steps = folder.split(path.sep);
  if (!steps.includes('node_modules')) return undefined;
  const host = steps.slice(0, steps.indexOf('node_modules')).join(path.sep) + path.sep;
  const manifest = readJson(path.join(host, 'package.json'));
  const declared = stringAt(manifest, 'dependencies', 'fluxcdk') ?? stringAt(manifest, 'devDependencies', 'fluxcdk');
  const lock = readJson(path.join(host, 'node_modules', '.package-lock.json'));
  const resolved = stringAt(lock, 'packages', 'node_modules/fluxcdk', 'resolved');

  if (resolved?.startsWith('file:')) return undefined;
  if (resolved?.startsWith('git')) return shareable(resolved);
  if (declared === undefined) return undefined;
  if (/^(git[+:]|github:|https?:)/.test(declared)) return shareable(declared);
  return /^[\^~]?\d+\.\d+\.\d+(-[\w.]+)?$/.test(declared) && !declared.endsWith('.tgz') ? `^${version}` : undefined;
}

/** package.json gets committed, so a URL that may hold a token stays out of it. */
function shareable(url: string): string | undefined {
  return /https?:\/\/[^/]*@|\?/.test(url) ? undefined : url;
}

async function pack(folder: string): Promise<Uint8Array> {
  const temporary = temporaryFolder('pack');
  const scratch = temporary.path;
  try {
    // Run from source, packing has to build first. A build is packed as it is.
    const cwd = __filename.endsWith('.ts') ? folder : copyWithoutScripts(folder, path.join(scratch, 'package'));
    await programOutput('npm', ['pack', '--pack-destination', scratch], { cwd });
    const [tarball = ''] = fs.readdirSync(scratch).filter((name) => name.endsWith('.tgz'));
    return readFileBytes(path.join(scratch, tarball));
  } finally {
    temporary.remove();
  }
}

/** npm 10 runs `prepare` even with --ignore-scripts, and an installed copy has nothing to build from. */
function copyWithoutScripts(folder: string, copy: string): string {
  const { scripts: _scripts, ...manifest } = readJson(path.join(folder, 'package.json')) as JsonObject;
  for (const name of [...(manifest.files as string[]), 'LICENSE', 'README.md']) {
    const file = path.join(folder, name);
    if (fs.existsSync(file)) fs.cpSync(file, path.join(copy, name), { recursive: true });
  }
  fs.writeFileSync(path.join(copy, 'package.json'), formatJson(manifest));
  return copy;
}

function readJson(file: string): JsonValue | undefined {
  try {
    return JSON.parse(readFileText(file)) as JsonValue;
  } catch {
    return undefined;
  }
}
