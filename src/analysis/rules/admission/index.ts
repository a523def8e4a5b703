import type { Rule } from '../rule';
import { duplicateNodePort } from './duplicate-node-port';
import { podSecurity } from './pod-security';
import { resourceQuota } from './resource-quota';
import { roleEscalation } from './role-escalation';
import { webhookBlocksItself } from './webhook-blocks-itself';

/** The rules on what the API server refuses because of other objects. They need a whole cluster. */
export const admissionRules: Rule[] = [
  podSecurity,
  resourceQuota,
  roleEscalation,
  webhookBlocksItself,
  duplicateNodePort,
];
