import { applyLevels, type RuleLevels } from '../../repository/settings/levels';
import { FluxcdkError, UsageError } from '../../core/errors';
import { hasErrors, type Finding } from '../../core/finding';
import { CRD, formatId, isKind } from '../../core/identity';
import { count } from '../../core/report/terminal';
import type { ApplyProgress, ApplyResult } from './apply-result';
import { Deadline, parseTimeout } from '../../kubernetes/client/deadline';
import { Discovery } from '../../kubernetes/client/discovery';
import { checkInput, readInput, type Input } from './input';
import { Kubectl, kubectlFor } from '../../kubernetes/client/kubectl';
import { ObjectClient } from './objects';
import type { ConnectionOptions } from '../../kubernetes/client/options';
import { disputed, secondOpinion } from './second-opinion';
import { StageRunner } from './stage-runner';
import { Provided, stagesOf } from './stages';
import type { Task } from './task';
import { waitUntilReady } from './wait';

export interface ApplyOptions extends ConnectionOptions {
  /** Files, folders, or `-` for standard input. */
  readonly paths?: readonly string[];
  /** Manifests as YAML or JSON text, besides those in `paths`. */
  readonly yaml?: string;
  /**
   * Change nothing, and say what would change.
   * @default false
   */
  readonly dryRun?: boolean;
  /**
   * After the last stage, wait until every object is ready. A dry run never waits.
   * @default false
   */
  readonly wait?: boolean;
  /**
   * Take over fields that another manager owns.
   * @default - an object with such a field fails
   */
  readonly forceConflicts?: boolean;
  /**
   * Apply `${NAME}` as plain text.
   * @default - it is refused as a Flux variable
   */
  readonly allowVariables?: boolean;
  /**
   * Levels by rule, as under `fluxcdk.rules` in `cdk8s.yaml`.
   * @default - each rule's own
   */
  readonly rules?: RuleLevels;
  readonly onProgress?: (progress: ApplyProgress) => void;
}

/** One apply, holding all that its result needs at whatever point it stops. */
class Run {
  private readonly provided: Provided;
  private readonly stages: readonly { readonly name: string; readonly tasks: readonly Task[] }[];
  private verdicts: readonly Finding[];
  private client?: ObjectClient;
  private isJudged = false;

  constructor(
    private readonly input: Input,
    private readonly options: ApplyOptions,
  ) {
    this.provided = new Provided(input.objects);
    const stages = stagesOf(input.objects, this.provided);
    this.stages = stages.map(({ name, objects }) => ({ name, tasks: objects.map((object) => ({ object })) }));
    this.verdicts = input.verdicts;
  }

  private readonly report = (progress: ApplyProgress): void => this.options.onProgress?.(progress);

  private get findings(): Finding[] {
    return applyLevels([...this.input.refusals, ...this.verdicts], this.options.rules ?? {});
  }

  private get tasks(): Task[] {
    return this.stages.flatMap(({ tasks }) => tasks);
  }

  /** `kubectl` is the error if there is no cluster to use, which matters only when the input is fit to apply. */
  async execute(kubectl: Kubectl | FluxcdkError): Promise<undefined> {
    const { objects, catalog, refusals } = this.input;
    const doubtful = disputed(this.verdicts, objects, catalog);
    const keys = new Set(doubtful.map(({ key }) => key));
    const certain = [...refusals, ...this.verdicts.filter(({ object }) => !object || !keys.has(formatId(object)))];
    if (hasErrors(applyLevels(certain, this.options.rules ?? {}))) this.judge();
    if (objects.length === 0) throw new FluxcdkError('There are no objects to apply.');
    if (!(kubectl instanceof Kubectl)) throw kubectl;

    const [client, discovery] = [new ObjectClient(kubectl), new Discovery(kubectl)];
    this.client = client;
    this.report({ type: 'context', context: kubectl.context });
    await kubectl.reach();
    this.verdicts = await secondOpinion(this.verdicts, doubtful, client, discovery, catalog);
    this.judge();
    await this.applyStages(client, discovery);
  }

  private judge(): void {
    this.reportFindings();
    const errors = this.findings.filter(({ severity }) => severity === 'error').length;
    if (errors > 0) throw new FluxcdkError(`Nothing was applied: the manifests have ${count(errors, 'error')}.`);
  }

  private reportFindings(): void {
    if (!this.isJudged && this.findings.length > 0) this.report({ type: 'findings', findings: this.findings });
    this.isJudged = true;
  }

  private async applyStages(client: ObjectClient, discovery: Discovery): Promise<void> {
    const { dryRun, wait } = this.options;
    const runner = new StageRunner(client, discovery, this.provided, this.options, this.report);
    for (const { name, tasks } of this.stages) {
      this.report({ type: 'stage', name, objects: tasks.length });
      await runner.run(tasks);
      // A dry run goes on after a failure, to show all of them at once.
      if (dryRun) continue;
      this.stopOnFailures(tasks, `in the stage "${name}"`);
      const crds = tasks.filter(({ object }) => isKind(object.id, CRD));
      await waitUntilReady(crds, client, this.report);
    }
    if (dryRun) this.stopOnFailures(this.tasks, 'the dry run');
    else if (wait) await waitUntilReady(this.tasks, client, this.report);
  }

  private stopOnFailures(tasks: readonly Task[], where: string): void {
    const failed = tasks.filter(({ change }) => change?.action === 'failed').length;
    if (failed > 0) throw new FluxcdkError(`${count(failed, 'object')} failed ${where}.`);
  }

  result(error?: string): ApplyResult {
    this.reportFindings();
    return {
      ok: error === undefined,
      ...(error !== undefined && { error }),
      dryRun: this.options.dryRun === true,
      ...(this.client && { context: this.client.kubectl.context }),
      changes: this.tasks.map(({ object, change }) => change ?? { object: object.id, action: 'skipped' }),
      findings: this.findings,
      warnings: [...(this.client?.warnings ?? [])],
    };
  }
}

function expected(error: unknown): FluxcdkError {
  if (error instanceof FluxcdkError) return error;
  throw error;
}

export async function apply(options: ApplyOptions): Promise<ApplyResult> {
  const { paths = [], yaml, timeout = '5m', allowVariables = false } = options;
  if (paths.length === 0 && yaml === undefined) throw new UsageError('Give `paths` or `yaml` to apply.');
  parseTimeout(timeout);
  const read = readInput(paths, yaml);

  // The clock starts only now, since the program that feeds standard input may take its time.
  const deadline = new Deadline(timeout, options.signal);
  try {
    const kubectl = await kubectlFor(options, deadline).catch(expected);
    const namespace = kubectl instanceof Kubectl ? kubectl.context.namespace : 'default';
    const run = new Run(checkInput(read, namespace, allowVariables), options);
    const error = await run.execute(kubectl).catch(expected);
    return run.result(error?.message);
  } finally {
    deadline.close();
  }
}
