import { newestVersion } from '../../../flux/api-versions';
import * as kinds from '../../../flux/kinds';
import { formatField, objectAt } from '../../../core/json';
import { error, type Rule } from '../rule';
import { has, itemsAt, knownText } from './values';

// The kinds missing from defaultFluxAPIVersions in https://github.com/fluxcd/notification-controller/blob/v1.8.4/internal/server/receiver_handlers.go
const VERSIONLESS = [
  kinds.KUSTOMIZATION,
  kinds.HELM_RELEASE,
  kinds.IMAGE_POLICY,
  kinds.IMAGE_UPDATE_AUTOMATION,
  kinds.EXTERNAL_ARTIFACT,
];

const UNNOTICED = 'The Receiver shows Ready, but its webhook fails.';

export const invalidReceiverResource: Rule = {
  id: 'invalid-receiver-resource',
  summary: 'A Receiver lists a resource that it cannot find when its webhook is called.',
  *check({ objects }) {
    for (const receiver of objects.ofKind(kinds.RECEIVER)) {
      for (const field of itemsAt(receiver, 'spec', 'resources')) {
        const kind = VERSIONLESS.find((candidate) => candidate.kind === knownText(receiver, ...field, 'kind'));
        if (kind && !has(receiver, ...field, 'apiVersion')) {
          yield error(receiver, `${formatField(field)} needs an apiVersion for the kind ${kind.kind}. ${UNNOTICED}`, {
            field,
            hint: `Add apiVersion: ${kind.group}/${newestVersion(kind)}.`,
          });
        }
        if (knownText(receiver, ...field, 'name') === '*' && !objectAt(receiver.body, ...field, 'matchLabels')) {
          yield error(receiver, `${formatField(field)} needs matchLabels, since its name is "*". ${UNNOTICED}`, {
            field,
          });
        }
      }
    }
  },
};
