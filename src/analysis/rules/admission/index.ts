import type { Rule } from '../rule';
import { duplicateNodePort } from './duplicate-node-port';
import { podNeverReady } from './pod-never-ready';
import { podSecurity } from './pod-security';
import { resourceQuota } from './resource-quota';
import { roleEscalation } from './role-escalation';
import { webhookBlocksItself } from './webhook-blocks-itself';

/** The rules on what the API server refuses because of other objects, or a node does. They need a whole cluster. */
export const admissionRules: Rule[] = [
  podSecurity,
  podNeverReady,
  resourceQuota,
  roleEscalation,
  webhookBlocksItself,
  duplicateNodePort,
];
