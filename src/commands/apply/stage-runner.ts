import { CRD, formatKind } from '../../core/identity';
import type { JsonObject } from '../../core/json';
import type { Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { isBuiltIn } from '../../analysis/facts/kinds';
import type { ApplyProgress, ChangeAction } from './apply-result';
import { hasChanged } from './changed';
import { Interrupted } from '../../kubernetes/client/deadline';
import { apiOf, type Discovery } from '../../kubernetes/client/discovery';
import type { Failure } from '../../kubernetes/client/failure';
import { FORMER_MANAGER, entryOf, managerOf } from './managers';
import { placed } from './namespaces';
import type { Answered, ObjectClient, SendOptions } from './objects';
import type { Provided } from './stages';
import { listCauses, type Task } from './task';

const NO_ANSWER = 'The server did not answer in time, so it may or may not have been applied.';
const TAKE_OVER = '\nLeave these fields out, or take them over with --force-conflicts.';
/** How admission names another object that it needs: `namespaces "shop" not found`. */
const NOT_FOUND = /([\w.]+) "([^"]+)" not found|no (\w+) with name (\S+) was found/;

/** Applies the stages of one apply, each in rounds: whatever is in the way of an object is tried again in the next. */
export class StageRunner {
  /** In a dry run, what a real apply would have done by now. */
  private readonly pretended = new Map<string, ChangeAction>();
  private readonly pretendedNames = new Set<string>();

  constructor(
    private readonly client: ObjectClient,
    private readonly discovery: Discovery,
    private readonly provided: Provided,
    private readonly options: SendOptions,
    private readonly report: (progress: ApplyProgress) => void,
  ) {}

  /** Returns when every task has its change, or is not worth waiting for because another has failed. */
  async run(tasks: readonly Task[]): Promise<void> {
    let pending = tasks;
    try {
      for (let attempt = 0; ; attempt++) {
        await this.round(pending);
        const rest = pending.filter((task) => !task.change);
        const hasFailed = !this.options.dryRun && tasks.some(({ change }) => change?.action === 'failed');
        if (rest.every((task) => hasFailed && this.awaitsChart(task))) return;
        if (rest.length < pending.length) attempt = 0;
        pending = rest;
        this.report({ type: 'waiting', message: this.obstaclesOf(pending)[0] ?? 'The server is busy.' });
        await this.client.kubectl.deadline.pause(attempt);
      }
    } catch (error) {
      const unfinished = pending.filter((task) => !task.change);
      const obstacles = this.obstaclesOf(unfinished);
      for (const task of unfinished) {
        if (task.sent) this.settle(task, 'configured', 'It was applied; whether that changed it could not be read.');
        else if (task.obstacle) this.settle(task, 'failed', task.obstacle);
      }
      if (!(error instanceof Interrupted)) throw error;
      throw new Interrupted(`${error.message}.${listCauses(obstacles)}`);
    }
  }

  private awaitsChart({ object }: Task): boolean {
    return (
      this.provided.isInChartNamespace(object) || (this.provided.isForeign(object) && !this.discovery.find(object))
    );
  }

  private obstaclesOf(tasks: readonly Task[]): string[] {
    return tasks.flatMap(({ object, obstacle }) => {
      return !obstacle ? [] : this.discovery.find(object) ? `${object.key}: ${obstacle}` : obstacle;
    });
  }

  private async round(tasks: readonly Task[]): Promise<void> {
    const { discovery, client, options } = this;
    await discovery.refresh(tasks.map(({ object }) => object));
    const served: Task[] = [];
    let isHeld = false;
    for (const task of tasks) {
      const kind = discovery.find(task.object);
      if (kind) {
        task.object = placed(task.object, kind.namespaced, client.kubectl.context.namespace);
        if (!task.failing) task.obstacle = undefined;
        served.push(task);
      } else if (options.dryRun && !isBuiltIn(task.object.id) && !discovery.troubleWith(task.object)) {
        this.settle(task, 'unchecked', this.whyUnserved(task.object));
      } else {
        task.obstacle = discovery.describeMissing(task.object);
        // A foreign API may come from a HelmRelease of this very stage, so the rest must not wait for it.
        isHeld ||= !this.provided.isForeign(task.object);
      }
    }
    if (isHeld) return;

    const open = (wanted: (task: Task) => unknown): Task[] => served.filter((task) => !task.change && wanted(task));
    await this.step(
      open(({ before }) => before === undefined),
      (objects, answered) => client.read(objects, answered),
      (task, live) => void (task.before = live ?? null),
    );

    const isFormer = ({ before }: Task): boolean => !options.dryRun && managerOf(before) === FORMER_MANAGER;
    for (const [entry, group] of groupBy(open(isFormer), ({ before }) => entryOf(FORMER_MANAGER, before))) {
      // The next round reads them again, and sends them.
      for (const task of group) task.before = undefined;
      await this.step(group, (objects, answered) => client.renameManager(objects, entry, answered));
    }

    // A dry run renames nothing, so it applies under the name that owns the fields.
    const read = open(({ before }) => before !== undefined);
    for (const [manager, group] of groupBy(read, ({ before }) => managerOf(before))) {
      await this.send(group, { ...options, manager });
    }
  }

  private async send(tasks: readonly Task[], options: SendOptions): Promise<void> {
    const { client } = this;
    const unsent = new Map(tasks.filter(({ sent }) => !sent).map((task) => [task.object, task]));
    const leaving = (batch: readonly Manifest[]): void => {
      for (const object of batch) unsent.get(object)!.obstacle ??= NO_ANSWER;
    };
    await this.step(
      [...unsent.values()],
      (objects, answered) => client.send(objects, options, answered, leaving),
      (task) => (task.before ? void (task.sent = true) : this.settle(task, 'created')),
    );

    await this.step(
      tasks.filter(({ sent, change }) => sent && !change),
      (objects, answered) =>
        options.dryRun ? client.preview(objects, options, answered) : client.read(objects, answered),
      (task, live) => {
        const isSame = task.before && live && !hasChanged(task.before, live, task.object.body);
        this.settle(task, isSame ? 'unchanged' : 'configured');
      },
    );
  }

  private step(
    tasks: readonly Task[],
    call: (objects: Manifest[], answered: Answered) => Promise<void>,
    succeeded?: (task: Task, live: JsonObject | undefined) => void,
  ): Promise<void> {
    const byObject = new Map(tasks.map((task) => [task.object, task]));
    return call([...byObject.keys()], (object, answer) => {
      const task = byObject.get(object)!;
      if (answer.failure) return this.failed(task, answer.failure);
      task.obstacle = task.failing = undefined;
      succeeded?.(task, answer.live);
    });
  }

  private failed(task: Task, failure: Failure): void {
    const { object } = task;
    const awaitsNamespace = failure.reason === 'NotFound' && this.provided.isInChartNamespace(object);
    const doubt = this.options.dryRun ? this.whyUnchecked(object, failure, awaitsNamespace) : undefined;
    if (task.failing?.nature !== failure.nature) task.failing = { nature: failure.nature, since: Date.now() };
    if (doubt) this.settle(task, 'unchecked', doubt);
    else if (awaitsNamespace) task.obstacle = `A HelmRelease has yet to create the namespace ${object.id.namespace}.`;
    else if (this.client.kubectl.shouldRetry(failure, task.failing.since)) task.obstacle = failure.message;
    else if (failure.message.startsWith('Apply failed with')) this.settle(task, 'failed', failure.message + TAKE_OVER);
    else this.settle(task, 'failed', failure.message);
  }

  private whyUnserved(object: Manifest): string {
    return this.provided.crdOf(object.id)
      ? `${apiOf(object)} is not served until its CRD is really applied.`
      : `${this.discovery.describeMissing(object)} No CRD here defines it, so an apply would wait for it.`;
  }

  /** Whether a dry run failed only for want of what a real apply would have done before. */
  private whyUnchecked(object: Manifest, { message, reason }: Failure, awaitsNamespace: boolean): string | undefined {
    const [, resource = '', name = '', kind, kindName] = NOT_FOUND.exec(message) ?? [];
    const needed = kind ? `${kind.toLowerCase()} ${kindName}` : `${resource.replace(/s?(\..*)?$/, '')} ${name}`;
    if (awaitsNamespace || this.pretendedNames.has(needed))
      return `It needs the ${needed}, which a dry run does not create.`;

    const crd = this.provided.crdOf(object.id);
    const isAboutSchema = reason === 'Invalid' || /^(failed to create typed patch|The \w+ .*is invalid)/.test(message);
    if (!crd || !isAboutSchema || this.pretended.get(crd.key) !== 'configured') return undefined;
    return `A dry run does not change its ${formatKind(CRD)}, and the present one says: ${message}`;
  }

  private settle(task: Task, action: ChangeAction, message?: string): void {
    const { id, key } = task.object;
    task.change = { object: id, action, ...(message && { message }) };
    this.pretended.set(key, action);
    if (action === 'created' || action === 'unchecked') this.pretendedNames.add(`${id.kind.toLowerCase()} ${id.name}`);
    this.report({ type: 'change', change: task.change });
  }
}
