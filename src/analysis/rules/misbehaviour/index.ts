// What converges, and then does not do what was meant.
export { autoscaledReplicas } from './autoscaled-replicas';
export { encodedVariable } from './encoded-variable';
export { recurringJob } from './recurring-job';
