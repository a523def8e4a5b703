import type { Rule } from '../rule';
import { apiComesLate } from './api-comes-late';
import { bootstrapObject } from './bootstrap-object';
import { claimNotBound } from './claim-not-bound';
import { convergesAfterRetries } from './converges-after-retries';
import { crdNotReady } from './crd-not-ready';
import { crossNamespaceReference } from './cross-namespace-reference';
import { danglingReference } from './dangling-reference';
import { dependencyCycle } from './dependency-cycle';
import { duplicateObject } from './duplicate-object';
import { duplicateOwner } from './duplicate-owner';
import { duplicateRelease } from './duplicate-release';
import { imagePolicyAccess } from './image-policy-access';
import { missingCrd } from './missing-crd';
import { missingNamespace } from './missing-namespace';
import { missingPort } from './missing-port';
import { missingServiceAccount } from './missing-service-account';
import { namespaceNotReady } from './namespace-not-ready';
import { namespaceNotSet } from './namespace-not-set';
import { nestedPath } from './nested-path';
import { orderNotKept } from './order-not-kept';
import { providesSwitchedOff } from './provides-switched-off';
import { referenceNotReady } from './reference-not-ready';
import { releaseStalls } from './release-stalls';
import { renamedNamespace } from './renamed-namespace';
import { stillWaits } from './still-waits';
import { suspendedDependency } from './suspended-dependency';
import { tenantScope } from './tenant-scope';
import { tenantWithoutLockdown } from './tenant-without-lockdown';
import { unusableReference } from './unusable-reference';

/** The rules on whether a fresh cluster converges. They need a whole cluster. */
export const convergenceRules: Rule[] = [
  crdNotReady,
  namespaceNotReady,
  referenceNotReady,
  claimNotBound,
  dependencyCycle,
  missingCrd,
  providesSwitchedOff,
  apiComesLate,
  missingNamespace,
  namespaceNotSet,
  danglingReference,
  missingPort,
  unusableReference,
  stillWaits,
  suspendedDependency,
  convergesAfterRetries,
  releaseStalls,
  orderNotKept,
  duplicateObject,
  duplicateOwner,
  bootstrapObject,
  duplicateRelease,
  renamedNamespace,
  nestedPath,
  imagePolicyAccess,
  crossNamespaceReference,
  missingServiceAccount,
  tenantScope,
  tenantWithoutLockdown,
];
