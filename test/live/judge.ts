import { tempDir } from '../support/files';
import { commitAll, git } from '../support/run';
import { builtReport } from './built';
import { checkOut, dataLost, lossesOf, nameOf, type Observed, type Recording } from './recording';

interface Id {
  kind: string;
  namespace?: string;
  name: string;
}

interface LintReport {
  findings: { rule: string; severity: string; object?: Id; layer?: string }[];
}

interface Loss {
  object: Id;
  effect: string;
  certain: boolean;
  takes?: Loss[];
}

interface DiffReport {
  clusters: { destructive: Loss[] }[];
}

export interface Disagreement {
  fault:
    | 'false error'
    | 'stuck without an error'
    | 'retried without a warning'
    | 'unnamed deletion'
    | 'certain, but survived'
    | 'false alarm';
  detail: string;
}

function* onFreshCluster({ about }: Recording, observed: Observed, { findings }: LintReport): Generator<Disagreement> {
  const pertinent = findings
    .filter(({ rule }) => rule !== 'unknown-kind')
    .filter(({ object, layer }) => about?.some((name) => name === object?.name || name === layer) ?? true);
  const stuck = Object.entries(observed.notReady ?? {});

  if (stuck.length > 0) {
    // Whether a release stalls can hang on a race, so a warning will do, unless it promises that retries help.
    const stalled = stuck.some(([, { why }]) => why.startsWith('Stalled'));
    const foretold = pertinent.some(
      ({ severity, rule }) => severity === 'error' || (stalled && rule !== 'converges-after-retries'),
    );
    if (!foretold)
      yield { fault: 'stuck without an error', detail: stuck.map(([name, { why }]) => `${name} (${why})`).join(', ') };
    return;
  }

  for (const { severity, rule, object } of findings) {
    if (severity === 'error')
      yield { fault: 'false error', detail: object ? `${rule} on ${nameOf(object.kind, object)}` : rule };
  }
  if (pertinent.length > 0) return;
  for (const [name, { why }] of Object.entries(observed.retried ?? {})) {
    // A health check that runs out of time and passes later shows a slow machine, and no fault in the order.
    if (why.startsWith('HealthCheckFailed') && why.includes('timeout waiting')) continue;
    yield { fault: 'retried without a warning', detail: `${name} (${why})` };
  }
}

function* onChange({ tries, safe }: Recording, observed: Observed, { clusters }: DiffReport): Generator<Disagreement> {
  const withRelease = Object.entries(observed.lostWithRelease ?? {});
  const losses = new Map([...withRelease, ...lossesOf(observed)]);
  const claims = withRelease.map(([name]) => name).filter((name) => name.startsWith('PersistentVolumeClaim '));
  const foretold = clusters
    .flatMap(({ destructive }) => destructive)
    .flatMap((cause) =>
      [cause, ...(cause.takes ?? [])].map(({ object, certain }) => ({
        name: nameOf(object.kind, object),
        certain: certain && cause.certain && cause.effect !== 'reject',
      })),
    );
  const tally = (name: string) => `${name} (lost in ${losses.get(name) ?? 0} of ${tries})`;

  for (const lost of [...dataLost(observed), ...claims]) {
    if (!foretold.some(({ name }) => name === lost)) yield { fault: 'unnamed deletion', detail: tally(lost) };
  }
  for (const { name, certain } of foretold) {
    if (safe && !losses.has(name)) yield { fault: 'false alarm', detail: tally(name) };
    else if (certain && (losses.get(name) ?? 0) < tries) yield { fault: 'certain, but survived', detail: tally(name) };
  }
}

/** Where lint, on the first commit, and diff, on each later one, differ from what the controllers did. */
export async function judge(recording: Recording, reportOf = builtReport): Promise<Disagreement[]> {
  const repository = tempDir();
  await git(repository, 'init', '--quiet');
  const found: Disagreement[] = [];
  for (const [index, commit] of recording.commits.entries()) {
    if (index > 0) await commitAll(repository);
    checkOut(repository, commit);
    const faults =
      index === 0
        ? onFreshCluster(recording, commit.observed, JSON.parse(await reportOf('lint', repository)))
        : onChange(recording, commit.observed, JSON.parse(await reportOf('diff', repository)));
    for (const { fault, detail } of faults) found.push({ fault, detail: `commit ${index + 1}: ${detail}` });
  }
  return found;
}
