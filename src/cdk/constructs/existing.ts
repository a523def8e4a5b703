import { FluxcdkError } from '../../core/errors';
import type { Existing } from '../../core/fleet';
import { SECRET, type ObjectId } from '../../core/identity';
import { provisionOf, type Provided } from '../resource/provided';
import { checkProps } from './known-props';

/** What a cluster has before Flux starts, or gets from somewhere else than this app. */
export interface ExistingProps {
  readonly namespaces?: readonly string[];
  /** Whole groups such as `'monitoring.coreos.com'`, or generated classes. */
  readonly apiGroups?: readonly Provided[];
  /** Each as `'namespace/name'`. */
  readonly secrets?: readonly string[];
  /** Any other object. The group of the core kinds is `''`. */
  readonly objects?: readonly ObjectId[];
}

export function existingOf(props: ExistingProps = {}): Existing {
  const { namespaces = [], apiGroups = [], secrets = [], objects = [] } = props;
  checkProps('`existing`', props, { namespaces: 'names', apiGroups: 'list', secrets: 'names', objects: 'list' });
  const forms = { group: 'text', kind: 'text', namespace: 'text', name: 'text' } as const;
  for (const object of objects)
    checkProps('An existing object', object, forms, { required: ['kind', 'name'], open: true });

  const secretIds = secrets.map((text): ObjectId => {
    const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
    if (name === undefined) throw new FluxcdkError(`An existing Secret is given as 'namespace/name', not '${text}'.`);
    return { ...SECRET, namespace, name };
  });
  const ids = objects.map(({ group, kind, namespace, name }) => ({ group: group ?? '', kind, namespace, name }));
  return { namespaces, apis: apiGroups.map(provisionOf), objects: [...secretIds, ...ids] };
}
