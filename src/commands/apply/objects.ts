import { formatKind } from '../../core/identity';
import { isObject, listAt, objectAt, parseJson, type JsonObject, type JsonValue } from '../../core/json';
import { manifestOf, type Manifest } from '../../core/manifest';
import { groupBy } from '../../core/object-set';
import { NO_ORIGIN } from '../../core/origin';
import { failuresOf, warningLines, type Failure } from '../../kubernetes/client/failure';
import { mapInParallel, type Kubectl } from '../../kubernetes/client/kubectl';
import { FIELD_MANAGER, FORMER_MANAGER } from './managers';
import { redact } from './redact';

const BATCH_SIZE = 100;

/** The server's answer about one object. */
export type Answer = { readonly failure: Failure } | { readonly failure?: undefined; readonly live?: JsonObject };
export type Answered = (object: Manifest, answer: Answer) => void;

export interface SendOptions {
  readonly dryRun?: boolean;
  readonly forceConflicts?: boolean;
  readonly manager?: string;
}

/** JSON, in which kubectl reads every string as it is meant. `JSON.stringify` refuses a `bigint`. */
function toJson(value: JsonValue): string {
  if (typeof value === 'bigint') return value.toString();
  if (Array.isArray(value)) return `[${value.map(toJson).join(',')}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, child]) => `${JSON.stringify(key)}:${toJson(child)}`)
    .join(',')}}`;
}

function stubOf({ id: { name, namespace }, body }: Manifest): JsonObject {
  return {
    apiVersion: body.apiVersion ?? null,
    kind: body.kind ?? null,
    metadata: { name, ...(namespace && { namespace }) },
  };
}

/** Which objects kubectl's JSON output holds. */
function printedObjects(stdout: string, objects: readonly Manifest[]): Map<Manifest, Answer> {
  const printed = objectAt(parseJson(stdout)) ?? {};
  const items = printed.kind === 'List' ? listAt(printed, 'items').filter(isObject) : [printed];
  const byKey = new Map(items.map((item) => [manifestOf(item, NO_ORIGIN).key, item]));
  return new Map(
    objects.flatMap((object) => (byKey.has(object.key) ? [[object, { live: byKey.get(object.key) }]] : [])),
  );
}

/** Which objects `--output=name` vouches for. It prints no namespace, so namesakes count only when all are there. */
function printedNames(stdout: string, objects: readonly Manifest[]): Map<Manifest, Answer> {
  const printed = groupBy(stdout.split(/\r?\n/), (line) => line);
  const namesakes = groupBy(objects, ({ id }) => `${formatKind(id).toLowerCase()}/${id.name}`);
  const done = [...namesakes].flatMap(([name, group]) => (printed.get(name)?.length === group.length ? group : []));
  return new Map(done.map((object) => [object, {}]));
}

interface Call {
  readonly args: readonly string[];
  readonly output: 'json' | 'name';
  bodyOf(object: Manifest): JsonObject;
}

/**
 * Reads and writes objects, many to a run of kubectl, since each run may have to log in. Nothing is retried here.
 * Answers are handed over as they arrive, so that an interruption loses none.
 */
export class ObjectClient {
  readonly warnings = new Set<string>();

  constructor(readonly kubectl: Kubectl) {}

  /** The live objects. The answer has no `live` for one that does not exist. */
  read(objects: readonly Manifest[], answered: Answered): Promise<void> {
    const call: Call = { args: ['get', '--show-managed-fields'], output: 'json', bodyOf: stubOf };
    return this.inBatches(call, objects, (object, answer) => {
      const isAbsent = answer.failure?.reason === 'NotFound' && answer.failure.nature === 'permanent';
      answered(object, isAbsent ? {} : answer);
    });
  }

  /** Applies objects on the server. `sending` hears of each batch before it leaves. */
  send(
    objects: readonly Manifest[],
    options: SendOptions,
    answered: Answered,
    sending?: (batch: readonly Manifest[]) => void,
  ): Promise<void> {
    // With any other output, one failure makes kubectl keep quiet about all that succeeded.
    return this.inBatches(this.applyCall(options, 'name'), objects, answered, sending);
  }

  /** The objects as an apply would leave them. */
  preview(objects: readonly Manifest[], options: SendOptions, answered: Answered): Promise<void> {
    return this.inBatches(this.applyCall({ ...options, dryRun: true }, 'json'), objects, answered);
  }

  /** Gives the former manager's fields to the present one. `entry` is its place in each object's `managedFields`. */
  renameManager(objects: readonly Manifest[], entry: number, answered: Answered): Promise<void> {
    const path = `/metadata/managedFields/${entry}/manager`;
    const patch = [
      { op: 'test', path, value: FORMER_MANAGER },
      { op: 'replace', path, value: FIELD_MANAGER },
    ];
    const args = ['patch', '--type=json', `--patch=${JSON.stringify(patch)}`];
    return this.inBatches({ args, output: 'name', bodyOf: stubOf }, objects, answered);
  }

  private applyCall({ dryRun, forceConflicts, manager = FIELD_MANAGER }: SendOptions, output: Call['output']): Call {
    const args = ['apply', '--server-side', `--field-manager=${manager}`, '--show-managed-fields'];
    // A server-side apply refuses unknown fields by itself. kubectl's check only adds a download of the OpenAPI document.
    args.push('--validate=false');
    if (dryRun) args.push('--dry-run=server');
    if (forceConflicts) args.push('--force-conflicts');
    return { args, output, bodyOf: ({ body }) => body };
  }

  private async inBatches(
    call: Call,
    objects: readonly Manifest[],
    answered: Answered,
    starting?: (batch: readonly Manifest[]) => void,
  ): Promise<void> {
    for (let start = 0; start < objects.length; start += BATCH_SIZE) {
      const batch = objects.slice(start, start + BATCH_SIZE);
      starting?.(batch);
      await this.runBatch(call, batch, answered);
    }
  }

  private async runBatch(call: Call, objects: readonly Manifest[], answered: Answered): Promise<void> {
    const input = objects.map((object) => `${toJson(call.bodyOf(object))}\n`).join('');
    const { ok, stdout, stderr } = await this.kubectl.run(
      [...call.args, '--filename=-', `--output=${call.output}`],
      input,
    );
    for (const warning of warningLines(stderr)) this.warnings.add(redact(warning, objects));

    const isAllDone = ok && call.output === 'name';
    const done = (call.output === 'json' ? printedObjects : printedNames)(stdout, objects);
    const rest: Manifest[] = [];
    for (const object of objects) {
      if (isAllDone || done.has(object)) answered(object, done.get(object) ?? {});
      else rest.push(object);
    }
    if (rest.length === 0) return;

    const isAmbiguous = call.output === 'name' && stdout.split('\n').length - 1 > done.size;
    const failures = isAmbiguous && rest.length > 1 ? undefined : failuresOf(stderr, rest.length);
    if (!failures) {
      await mapInParallel(rest, (object) => this.runBatch(call, [object], answered));
      return;
    }
    // Objects may share a failure, whose message can then be about any of them.
    for (const [failure, sharers] of groupBy(rest.entries(), ([index]) => failures[index]!)) {
      const concerned = sharers.map(([, object]) => object);
      const message = redact(failure.message, concerned);
      for (const object of concerned) answered(object, { failure: { ...failure, message } });
    }
  }
}
