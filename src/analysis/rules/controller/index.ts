import type { Rule } from '../rule';
import { featureGateOff } from './feature-gate-off';
import { gitCredentials } from './git-credentials';
import { helmChartCollision } from './helm-chart-collision';
import { ignoredChartVersion } from './ignored-chart-version';
import { ignoredHealthCheck } from './ignored-health-check';
import { ignoredRef } from './ignored-ref';
import { implicitBranch } from './implicit-branch';
import { incompleteProvider } from './incomplete-provider';
import { invalidArtifactGenerator } from './invalid-artifact-generator';
import { invalidChartName } from './invalid-chart-name';
import { invalidExpression } from './invalid-expression';
import { invalidHealthCheck } from './invalid-health-check';
import { invalidImageAutomation } from './invalid-image-automation';
import { invalidImagePolicy } from './invalid-image-policy';
import { invalidPattern } from './invalid-pattern';
import { invalidReceiverResource } from './invalid-receiver-resource';
import { invalidReleaseName } from './invalid-release-name';
import { invalidSourceUrl } from './invalid-source-url';
import { invalidVersionRange } from './invalid-version-range';
import { missingKey } from './missing-key';
import { nameTooLong } from './name-too-long';
import { unverifiableSource } from './unverifiable-source';

/** Mistakes that the API server accepts, and that a Flux controller then rejects or ignores. */
export const controllerRules: readonly Rule[] = [
  featureGateOff,
  gitCredentials,
  helmChartCollision,
  ignoredChartVersion,
  ignoredHealthCheck,
  ignoredRef,
  implicitBranch,
  incompleteProvider,
  invalidArtifactGenerator,
  invalidChartName,
  invalidExpression,
  invalidHealthCheck,
  invalidImageAutomation,
  invalidImagePolicy,
  invalidPattern,
  invalidReceiverResource,
  invalidReleaseName,
  invalidSourceUrl,
  invalidVersionRange,
  missingKey,
  nameTooLong,
  unverifiableSource,
];
