import * as fs from 'node:fs';
import * as path from 'node:path';
import { SETTINGS_FILE, loadSettings, type Settings } from '../../repository/settings/settings';
import { finishMerges } from '../../repository/finish-merges';
import { staleImports } from '../../repository/import-record';
import { applyLevels } from '../../repository/settings/levels';
import { FluxcdkError, UsageError } from '../../core/errors';
import { printable } from '../../core/report/terminal';
import { hasErrors } from '../../core/finding';
import { displayPath, isInside } from '../../core/system/paths';
import { runProgram } from '../../core/system/run';
import { STATE_FILE } from '../../repository/state-file';
import { temporaryFolder } from '../../core/system/write';
import { parseAppCommand } from './app-command';
import { Disk, removeEmptyFolders } from '../disk';
import { REQUEST_VARIABLE, type SynthOptions, type SynthReply, type SynthRequest } from '../protocol';
import { HEADER } from '../text';

/** Runs the app of cdk8s.yaml, and gives what its FluxApps replied. */
export async function runApp(
  options: SynthOptions & Pick<SynthRequest, 'lock'> & { readonly trial?: readonly (readonly [string, string])[] },
  nodeOption?: string,
): Promise<SynthReply> {
  const { cwd, mode = 'write', cluster, resetImages, overwrite, lock, trial } = options;
  const settings = loadSettings(cwd);
  const commands = parseAppCommand(appOf(settings), settings.folder);
  const outdir = path.resolve(settings.folder, settings.output);
  if (isInside(outdir, settings.folder)) {
    throw new FluxcdkError(
      `The \`output\` of ${SETTINGS_FILE} holds the project, and \`cdk8s synth\` would delete it. Use dist.`,
    );
  }

  const writes = mode === 'write' && !trial;
  const merged = writes ? finishMerges(settings) : [];
  const stale = applyLevels(staleImports(settings, mode === 'check' ? 'error' : 'warning'), settings.rules);
  // The app would be checked against schemas that no longer hold.
  if (hasErrors(stale)) return { ...combine([], settings.folder), findings: stale };

  const scratch = temporaryFolder('synth');
  try {
    const request: SynthRequest = {
      mode,
      outdir,
      cluster,
      resetImages,
      overwrite,
      lock,
      trial: trial && path.join(scratch.path, 'locks'),
      replies: path.join(scratch.path, 'replies'),
    };
    if (request.trial) fs.writeFileSync(request.trial, JSON.stringify(trial));
    // A plain cdk8s App knows nothing of the request, so keep it from writing when nothing may be written.
    const shared = {
      [REQUEST_VARIABLE]: JSON.stringify(request),
      CDK8S_OUTDIR: writes ? outdir : scratch.path,
    };
    let status: number | null = 0;
    for (const { program, args, env } of commands) {
      if (status !== 0) break;
      const traced = nodeOption && {
        NODE_OPTIONS: `${nodeOption} ${env.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? ''}`,
      };
      ({ status } = await runProgram(program, args, {
        cwd: settings.folder,
        env: { ...env, ...shared, ...traced },
        passThrough: true,
      }));
    }

    const lines = fs.existsSync(request.replies) ? fs.readFileSync(request.replies, 'utf8').trimEnd().split('\n') : [];
    const replies = lines.map((line) => JSON.parse(line) as SynthReply);
    const combined = combine(replies, settings.folder);
    const settled = merged.map((file) => ({ path: displayPath(file), change: 'changed' as const }));
    const reply = {
      ...combined,
      findings: [...stale, ...combined.findings],
      changes: [...settled, ...combined.changes],
    };
    if (hasErrors(reply.findings)) return reply;
    if (status !== 0) throw new FluxcdkError(`The app, \`${settings.app}\`, failed.`);
    if (lines.length === 0) {
      throw new FluxcdkError(
        `The app, \`${settings.app}\`, synthesized no FluxApp. It has to make one and call app.synth().`,
      );
    }
    if (cluster !== undefined && !reply.clusters.includes(cluster)) {
      const names = reply.clusters.join(', ') || 'none';
      throw new UsageError(printable(`The app has no cluster ${cluster}. It has: ${names}.`));
    }
    if (writes && cluster === undefined) removeStaleOutput(outdir, reply.outputs);
    return reply;
  } finally {
    scratch.remove();
  }
}

function appOf({ app, file, folder }: Settings): string {
  if (app) return app;
  if (file) throw new FluxcdkError(`${displayPath(file)} names no app. Add \`app: npx tsx main.ts\`.`);
  throw new FluxcdkError(`There is no ${SETTINGS_FILE} in ${folder} or above it. \`fluxcdk init\` makes a project.`);
}

/** The app gave its paths from the project's folder, which need not be our working directory. */
function combine(replies: readonly SynthReply[], folder: string): SynthReply {
  const here = (file: string): string => displayPath(path.resolve(folder, file));
  const placed = <Item extends { file?: string }>(item: Item): Item =>
    item.file ? { ...item, file: here(item.file) } : item;
  return {
    findings: replies.flatMap(({ findings }) =>
      findings.map((finding) => ({
        ...placed(finding),
        ...(finding.others && { others: finding.others.map(placed) }),
      })),
    ),
    notChecked: replies.flatMap(({ notChecked }) => notChecked.map(placed)),
    changes: replies.flatMap(({ changes }) => changes.map((change) => ({ ...change, path: here(change.path) }))),
    outputs: replies.flatMap(({ outputs }) => outputs),
    owned: replies.flatMap(({ owned }) => owned),
    clusters: replies.flatMap(({ clusters }) => clusters),
    locks: replies.flatMap(({ locks = [] }) => locks),
    plans: replies.flatMap(({ plans = [] }) => plans),
    streams: replies.flatMap(({ streams }) => streams),
  };
}

/** Only here is it known that all apps have run, and so which of the generated files none of them wants any more. */
function removeStaleOutput(outdir: string, outputs: readonly string[]): void {
  const [disk, wanted] = [new Disk(outdir), new Set(outputs)];
  const stale: string[] = [];
  const folders = ['.'];
  for (const folder of folders) {
    for (const [name, entry] of disk.list(folder)) {
      const file = path.posix.join(folder, name);
      if (entry.isDirectory() && folder === '.') folders.push(file);
      else if (!wanted.has(disk.absolute(file)) && disk.text(file)?.startsWith(HEADER)) stale.push(file);
    }
  }
  // An app with its own `outdir` may keep its whole tree in here, and that has an owner already.
  if (outputs.some((file) => !isInside(outdir, file)) || disk.entryAt(STATE_FILE)) return;
  for (const file of stale) fs.rmSync(disk.absolute(file));
  removeEmptyFolders(outdir, stale);
}
