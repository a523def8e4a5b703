import { formatId, type ObjectId } from '../../../core/identity';
import { formatField } from '../../../core/json';
import { groupBy } from '../../../core/object-set';
import type { Cause, Deadlock } from '../../convergence/causes';
import { isOfChart, type Need } from '../../facts/needs';
import type { Provider } from '../../facts/provider-index';
import type { Simulation } from '../../convergence/simulate';
import type { Timeline } from '../../convergence/timeline';
import { listOf } from '../../facts/wording';
import type { Problem, Rule } from '../rule';
import { installWording } from './cycles';
import { isWaived, othersOf } from '../../../core/rule';

export interface Wording {
  readonly lines: readonly string[];
  readonly hint: string;
}

/** One problem for each target without a provider, at the first object that needs it. */
export function* missingProblems(
  rule: Rule,
  simulation: Simulation,
  word: (need: Need, meant?: ObjectId) => Wording | undefined,
): Iterable<Problem> {
  const { cluster } = simulation.timeline.index;
  const missing = simulation.causes.filter((cause) => cause.type === 'missing');
  // The kinds of an API group nearly always come from one place.
  const groups = groupBy(missing, (cause) => {
    const [need] = cause.needs;
    return need?.purpose === 'crd' ? `${cause.severity} ${need.target.group}` : cause;
  });
  for (const causes of groups.values()) {
    const needs = causes.flatMap((cause) => cause.needs);
    yield* problemOf(rule, simulation, causes, needs, (need) => {
      const wording = word(need, causes[0].meant);
      const declared = !['crd', 'roleBinding', 'consumer'].includes(need.purpose) && cluster.objects.get(need.target);
      if (!wording || !declared) return wording;
      const aside = `${formatId(need.target)} is declared, but Flux does not create it in this cluster.`;
      return { ...wording, lines: [...wording.lines, aside] };
    });
  }
}

/** One problem for each cycle of waits, at the need that closes it. Cycles that one move breaks count as one. */
export function* deadlockProblems(
  rule: Rule,
  simulation: Simulation,
  word: (deadlock: Deadlock, provider: Provider) => Wording | undefined,
): Iterable<Problem> {
  const deadlocks = simulation.causes.filter((cause) => cause.type === 'deadlock');
  const groups = groupBy(deadlocks, (deadlock) => {
    const { need, layer } = deadlock.culprit;
    const { key } = providerOnCycle(simulation.timeline, deadlock).object;
    const owner = need.object.helm ? formatId(need.object.helm.release) : layer.name;
    if (need.blocksApply) return `${deadlock.severity} ${need.purpose} ${owner} ${key}`;
    // A ServiceAccount and its binding are two needs of one field.
    return `${need.object.key} ${formatField(need.field ?? [])}`;
  });
  for (const causes of groups.values()) {
    const needs = causes.flatMap(({ culprit }) => [culprit.need, ...culprit.others]);
    const provider = providerOnCycle(simulation.timeline, causes[0]);
    const wording = word(causes[0], provider);
    const isHelms = isOfChart(causes[0].culprit.need);
    yield* problemOf(
      rule,
      simulation,
      causes,
      needs,
      () => wording && (isHelms ? installWording(causes[0], provider) : wording),
    );
  }
}

function problemOf(
  rule: Rule,
  simulation: Simulation,
  causes: readonly [Cause, ...Cause[]],
  needs: readonly Need[],
  word: (need: Need) => Wording | undefined,
): Problem[] {
  const { severity } = causes[0];
  if (severity === 'none') return [];
  // A waiver speaks for its own object only.
  const open = needs.filter((need) => !isWaived(need, rule));
  const [need] = open;
  const wording = need && word(need);
  if (!need || !wording) return [];

  const message = [...wording.lines, ...consequences(simulation, causes)].join('\n');
  const summary = summaryOf(causes[0], need);
  const facts = { ...othersOf(open), ...(summary && { summary }) };
  return [{ severity, object: need.object, field: need.field, message, hint: wording.hint, facts }];
}

/** Doubts that one look settles, however many kinds or namespaces they are about. */
function summaryOf(
  { severity, type, uncertainty, isLeftToInstaller }: Cause,
  { object, purpose }: Need,
): string | undefined {
  if (severity !== 'warning' || object.declared) return undefined;
  if (purpose === 'crd' && type === 'missing' && (isLeftToInstaller || uncertainty !== undefined)) {
    return (
      'Nothing that these objects wait for is known to install their CRDs.\n' +
      'A chart or source that was not read may, and so may whatever first installs Flux. `fluxcdk lock` reads the charts.'
    );
  }
  if (!isLeftToInstaller) return undefined;
  return (
    `Flux does not bring the ${purpose === 'crd' ? 'CRDs' : 'namespaces'} of these objects before it needs them.\n` +
    'A fresh cluster converges only if whatever first installs Flux brings them too.'
  );
}

/** Of the providers that the culprit waits for, the one that the cycle runs through. */
function providerOnCycle(timeline: Timeline, { culprit, cycle }: Deadlock): Provider {
  const next = cycle[0]?.on.mode === 'any' ? cycle[1]?.on : cycle[0]?.on;
  return (
    culprit.providers.find((each) => timeline.healthy(each.inner ?? each) === next) ??
    (culprit.providers[0] as Provider)
  );
}

/** The closing line of a finding: which layers it blocks, or why it may not. */
export function consequences(simulation: Simulation, causes: readonly [Cause, ...Cause[]]): string[] {
  if (causes[0].uncertainty !== undefined) return [`This is not certain: ${causes[0].uncertainty}.`];
  const layers = causes.flatMap((cause) => simulation.blockedBy.get(cause) ?? []).map(([layer]) => layer);
  return layers.length < 2 ? [] : [`Layers ${listOf(layers, 5)} never become ready.`];
}
