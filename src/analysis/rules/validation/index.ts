import type { Rule } from '../rule';
import { deprecatedApiVersion } from './deprecated-api-version';
import { failedRule } from './failed-rule';
import { invalidValue } from './invalid-value';
import { missingField } from './missing-field';
import { uncheckedRule } from './unchecked-rule';
import { uncheckedVariable } from './unchecked-variable';
import { unknownField } from './unknown-field';
import { unknownKind } from './unknown-kind';
import { waiverWithoutReason } from './waiver-without-reason';
import { wrongApiVersion } from './wrong-api-version';

/** What the API server would say of each object. These rules need no cluster. */
export const validationRules: readonly Rule[] = [
  wrongApiVersion,
  unknownField,
  missingField,
  invalidValue,
  failedRule,
  unknownKind,
  deprecatedApiVersion,
  uncheckedRule,
  uncheckedVariable,
  waiverWithoutReason,
];
