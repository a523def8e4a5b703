import { FluxcdkError } from '../../../core/errors';
import type { Finding } from '../../../core/finding';
import type { ClusterModel } from '../../../core/fleet';
import { formatFindings } from '../../../core/report/findings';
import { planCluster, type PlanOptions } from '../plan/cluster';
import type { ClusterPlan } from '../plan/model';
import type { ProjectWriter, Tree } from '../project';
import type { AdoptNote } from '../types';
import { compareCluster, type Comparison } from './compare';
import type { Rehearsal } from './rehearsal';
import { addWaiver } from './waivers';

export interface AttemptContext extends PlanOptions {
  readonly writer: ProjectWriter;
  readonly rehearsal: Rehearsal;
  /** Reads the clusters as the rehearsal has left them. */
  readonly read: () => Promise<readonly ClusterModel[]>;
  readonly onProgress: (stage: string) => void;
}

export interface Attempt extends Comparison {
  readonly plans: readonly ClusterPlan[];
  /** The project, and what its synth wrote. */
  readonly files: Tree;
  readonly after: readonly ClusterModel[];
  readonly waived: readonly Finding[];
  readonly warnings: readonly Finding[];
}

type Kept = ReadonlyMap<string, Map<string, string>>;

/** Writes the project, runs it and compares. A layer that cannot be made to come out the same is left as it is. */
export async function attemptSwitch(
  clusters: readonly ClusterModel[],
  context: AttemptContext,
  kept: Kept = new Map(clusters.map(({ name }) => [name, new Map()])),
): Promise<Attempt> {
  const { upgrade, writer, rehearsal, onProgress } = context;
  const plans: ClusterPlan[] = [];
  for (const cluster of clusters) plans.push(await planCluster(cluster, kept.get(cluster.name)!, context));
  const entries = plans.map(({ entry }) => entry);
  const keep = (notes: readonly AdoptNote[], reason: (note: AdoptNote) => string): boolean => {
    const isConverted = ({ cluster, layer }: AdoptNote, { model, layers }: ClusterPlan): boolean =>
      model.name === cluster && layers.some((each) => each.parent && each.model.name === layer);
    const fresh = notes.filter((note) => plans.some((plan) => isConverted(note, plan)));
    for (const note of fresh.toReversed()) kept.get(note.cluster ?? '')?.set(note.layer ?? '', reason(note));
    return fresh.length > 0;
  };

  const waived: Finding[] = [];
  for (;;) {
    onProgress(waived.length === 0 ? 'Writing and running the program' : 'Running it again with its waivers');
    const project = await writer(plans);
    const { findings, written } = await rehearsal.run(project, entries);
    const errors = findings.filter(({ severity }) => severity === 'error');
    if (errors.filter((error) => addWaiver(error, plans)).length > 0) {
      waived.push(...errors);
      continue;
    }
    if (keep(errors, ({ message }) => `Synth refuses it: ${message.split('\n')[0]}`))
      return attemptSwitch(clusters, context, kept);
    const isOfCode = errors.some(({ file = '.ts' }) => file.endsWith('.ts'));
    const cause = isOfCode ? 'The generated program does not synthesize' : 'This YAML has to be mended first';
    if (errors.length > 0) throw new FluxcdkError(`${cause}, so nothing was written.\n\n${formatFindings(errors)}`);

    onProgress('Comparing before and after');
    const after = await context.read();
    const comparisons = plans.map((plan, index) => compareCluster(plan, after[index] as ClusterModel, upgrade));
    const differences = comparisons.flatMap((comparison) => comparison.differences);
    const describe = ({ object, field, message }: AdoptNote): string =>
      `As code it would differ${object ? ` in ${[object.kind, object.name, field ?? []].flat().join(' ')}` : ''}: ${message}`;
    if (keep(differences, describe)) return attemptSwitch(clusters, context, kept);
    const allowed = comparisons.flatMap((comparison) => comparison.allowed);
    const files = new Map([...project, ...written]);
    return { plans, files, after, waived, warnings: findings, differences, allowed };
  }
}
