import * as fs from 'node:fs';
import { FluxcdkError } from '../../core/errors';
import { hasErrors, type Finding } from '../../core/finding';
import { formatId } from '../../core/identity';
import { isEncrypted, type Manifest } from '../../core/manifest';
import { memoize } from '../../core/memoize';
import { fileFinding } from '../../core/rule';
import { notAManifest } from '../../core/yaml/rules';
import { ignoredSetting } from '../../repository/problems';
import { readFileBytes } from '../../core/system/read';
import { loadCrds } from '../../repository/crds';
import { readBytes } from '../../core/yaml/files';
import { readManifestPaths, readManifests } from '../../core/yaml/manifests';
import { Classes } from './code/classes';
import { formsOf } from './code/forms';
import { Links } from './code/links';
import { printRoutine, routineOf } from './code/module';
import { modulesOf, type Module, type Unit } from './code/slots';
import { format } from './code/source-file';
import { statementsOf, type Statement } from './code/statements';
import { Upgrades } from './plan/upgrades';
import { definitionsOf } from './project';
import type { ConvertOptions, ConvertResult } from './types';

const STDIN = '<stdin>';
const DIALECT = { dialect: 'kustomize' } as const;

export async function printSnippet(paths: readonly string[], options: ConvertOptions): Promise<ConvertResult> {
  const crds = loadCrds(options.crds ?? []);
  // Standard input can be read only once, and its comments are needed later.
  const input = paths.includes('-') ? readBytes('-') : undefined;
  const files = paths.filter((each) => each !== '-');
  const reads = [readManifestPaths(files, DIALECT), ...(input ? [readManifests(input, STDIN, DIALECT)] : [])];
  const all = reads.flatMap(({ manifests }) => manifests);
  const isOverlay = ({ id, origin }: Manifest): boolean =>
    id.group === 'kustomize.config.k8s.io' ||
    (id.kind === '' && /kustomization\.ya?ml$/.test(origin.locate()?.file ?? ''));
  const manifests = all.filter((object) => !isOverlay(object));
  const findings = [...crds.findings, ...reads.flatMap((read) => read.findings), ...manifests.flatMap(faultsOf)];
  for (const { origin } of all.filter(isOverlay)) {
    const hint = 'Pipe `kustomize build` into `fluxcdk adopt -`, or adopt the whole repository with --output.';
    const details = { severity: 'warning', hint, ...origin.locate() } as const;
    findings.push(fileFinding(ignoredSetting, 'This overlay is not applied.', details));
  }
  const keys = new Set(manifests.map(({ key }) => key));
  const upgrades = new Upgrades(options.upgrade ?? false, (id) => keys.has(formatId(id)));
  if (hasErrors(findings)) return { code: '', findings, upgrades: upgrades.notes };
  if (manifests.length === 0) throw new FluxcdkError('There is no Kubernetes object in the input.');

  const objects = manifests.flatMap((object) => upgrades.adopt(object, object.id));
  const classes = new Classes([...definitionsOf(manifests).keys(), ...crds.definitions]);
  const unit: Unit = { forms: formsOf(objects, { classes, crdFiles: false }) };
  const [module] = modulesOf([unit]) as [Module];
  const isFile = (file: string) => fs.statSync(file, { throwIfNoEntry: false })?.isFile();
  const read = memoize((file) => (file === STDIN ? input : isFile(file) ? readFileBytes(file) : undefined));
  const context = { links: new Links(), ids: new Set<string>(), read, store: () => '' };
  const statements = statementsOf(module, unit, context);
  const routine = routineOf(module, (slot) => statements.get(slot) as Statement);
  const code = printRoutine(routine, { module: './main', name: 'addManifests' }, new Map());
  const note = classes.imported.size > 0 ? '// `fluxcdk import <the CRDs>` writes the modules in ./imports.\n' : '';
  return { code: await format(note + code), findings, upgrades: upgrades.notes };
}

function faultsOf({ id, version, body, origin }: Manifest): Finding[] {
  const place = origin.locate();
  const message =
    !version || !id.kind || !id.name
      ? 'An object needs apiVersion, kind and metadata.name.'
      : isEncrypted(body) && place?.file === STDIN && 'An encrypted object has to stay in its file. Name that file.';
  return message ? [fileFinding(notAManifest, message, place)] : [];
}
